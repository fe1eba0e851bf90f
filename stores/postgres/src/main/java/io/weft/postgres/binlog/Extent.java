package io.weft.postgres.binlog;

import io.weft.postgres.Link;
import io.weft.postgres.hologres.Hologres;
import io.weft.postgres.hologres.Shards;
import io.weft.postgres.table.StoredTable;
import io.weft.postgres.table.TableName;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** What the server says of a table's binlog at one moment: whose it is, and what it still has. */
final class Extent {
  private static final String PROPERTIES =
      """
      SELECT property_key, property_value FROM hologres.hg_table_properties
      WHERE table_namespace = ? AND table_name = ?
      """;

  /** Thirty days, in seconds. */
  private static final String DEFAULT_TTL = "2592000";

  private static final String START_ANEW = " Start the job without its state.";

  private final Link link;
  private final StoredTable table;
  private final String tableId;
  private final int shards;
  private final long now;

  /** Records from this time on have not expired. */
  private final long keptSince;

  /** A record's number and time. The number is 0 where there is no record. */
  private record Mark(long lsn, long micros) {}

  /** Refuses a table that has no binlog. */
  Extent(Link link, StoredTable table) throws SQLException, IOException {
    this.link = link;
    this.table = table;
    Hologres.checkBinlog(link);
    if (table.isPartitioned()) {
      throw refusal(
          table.name(),
          "it is partitioned, and each child has a binlog of its own. Name a child, and read several with UNION ALL.");
    }
    if (table.kind() != 'r') {
      throw refusal(
          table.name(), "only an internal table has one. Name that, or read in batch mode.");
    }
    Map<String, String> properties = new HashMap<>();
    link.query(PROPERTIES, table.name().schema(), table.name().table())
        .forEach(row -> properties.put(row.get(0), row.get(1)));
    if (!"replica".equals(properties.get("binlog.level"))) {
      throw refusal(
          table.name(),
          "it is switched off. Run:%nBEGIN; CALL set_table_property('%s', 'binlog.level', 'replica'); COMMIT;"
              .formatted(table.name().quoted().replace("'", "''")));
    }
    this.tableId = properties.getOrDefault("table_id", "");
    this.shards = Shards.count(link, table);
    this.now = Long.parseLong(link.value("SELECT (extract(epoch FROM now()) * 1000000)::int8"));
    this.keptSince =
        now
            - TimeUnit.SECONDS.toMicros(
                Long.parseLong(properties.getOrDefault("binlog.ttl", DEFAULT_TTL)));
  }

  static IOException refusal(TableName table, String reason) {
    return new IOException("Cannot read the binlog of " + table + ": " + reason);
  }

  /** The failure for a table whose storage is not the one that a position belongs to. */
  static IOException replaced(TableName table) {
    return refusal(
        table,
        "the table has been truncated, rebuilt or replaced, and no record says which rows went."
            + START_ANEW);
  }

  /** Each shard's first position. */
  List<Position> start(Start start) throws SQLException, IOException {
    List<Position> positions = new ArrayList<>();
    for (int shard = 0; shard < shards; shard++) {
      Mark mark = before(start, shard);
      positions.add(
          new Position(
              shard,
              shards,
              tableId,
              Math.max(0, mark.lsn),
              mark.micros,
              start == Start.Mode.SNAPSHOT ? List.of() : null));
    }
    return positions;
  }

  private Mark before(Start start, int shard) throws SQLException, IOException {
    if (start instanceof Start.At at) {
      if (at.time().isBefore(instant(keptSince)) || at.time().isAfter(instant(now))) {
        throw refusal(
            table.name(),
            "it covers %s to %s, and not %s. Start within that time, or from the earliest change."
                .formatted(instant(keptSince), instant(now), at.time()));
      }
      long micros = ChronoUnit.MICROS.between(Instant.EPOCH, at.time());
      String function = "hg_get_binlog_cursor_by_timestamp(?, ?, ?)";
      return new Mark(mark(link, function, table, at.time().toString(), shard).lsn - 1, micros);
    }
    if (start == Start.Mode.EARLIEST) {
      Mark oldest = end(link, table, "OLDEST", shard);
      return new Mark(oldest.lsn - 1, oldest.lsn > 0 ? oldest.micros : now);
    }
    return new Mark(latest(link, table, shard), now);
  }

  /**
   * The same place, with a later time if nothing has followed it. A blank one moves to the end.
   *
   * @throws IOException if records after it may be gone
   */
  Position check(Position position) throws SQLException, IOException {
    if (position.shards() != shards) {
      throw refusal(
          table.name(),
          "it had %d shards and now has %d, so its positions no longer hold.%s"
              .formatted(position.shards(), shards, START_ANEW));
    }
    if (!position.tableId().equals(tableId)) {
      throw replaced(table.name());
    }
    long latest = latest(link, table, position.shard());
    if (position.isBlank()) {
      return position.at(latest, now);
    }
    // The numbers have gaps, so they alone cannot show that a record is missing.
    boolean whole = position.micros() >= keptSince || (latest > 0 && latest == position.lsn());
    if (!whole) {
      long oldest = end(link, table, "OLDEST", position.shard()).lsn;
      if (oldest <= 0 || oldest > position.lsn() + 1) {
        throw refusal(
            table.name(),
            "shard %d was read up to %s, and changes before %s have expired.%s Raise the table's 'binlog.ttl' to allow a longer pause."
                .formatted(
                    position.shard(), instant(position.micros()), instant(keptSince), START_ANEW));
      }
    }
    return latest <= position.lsn() ? position.at(position.lsn(), now) : position;
  }

  /** The number of a shard's last record, or 0. */
  static long latest(Link link, StoredTable table, int shard) throws SQLException {
    return Math.max(0, end(link, table, "LATEST", shard).lsn);
  }

  private static Mark end(Link link, StoredTable table, String which, int shard)
      throws SQLException {
    return mark(link, "hg_get_binlog_cursor(?, ?, ?)", table, which, shard);
  }

  private static Mark mark(Link link, String function, StoredTable table, String where, int shard)
      throws SQLException {
    List<List<String>> found =
        link.query(
            "SELECT coalesce(hg_binlog_lsn, 0), coalesce(hg_binlog_timestamp_us, 0) FROM "
                + function,
            table.name().quoted(),
            where,
            Integer.toString(shard));
    return found.isEmpty()
        ? new Mark(0, 0)
        : new Mark(Long.parseLong(found.get(0).get(0)), Long.parseLong(found.get(0).get(1)));
  }

  private static Instant instant(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }
}
