package io.weft.postgres.log;

import io.weft.core.port.ChangeLog;
import io.weft.postgres.Link;
import io.weft.postgres.read.KeyRanges;
import io.weft.postgres.read.PostgresQuery;
import io.weft.postgres.read.Select;
import io.weft.postgres.table.StoredTable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks the server, makes or adopts a slot, and gives a changelog's first slices. */
final class Beginning {
  private static final Logger LOG = LoggerFactory.getLogger(Beginning.class);

  /** What the server says when a slot's name is taken. */
  private static final String EXISTS = "42710";

  private final PostgresQuery query;
  private final LogOptions options;
  private final String name;

  /** Whether an attempt that lost its connection may have made the slot. */
  private boolean mayExist;

  Beginning(PostgresQuery query, LogOptions options) {
    this.query = query;
    this.options = options;
    this.name =
        Objects.requireNonNullElseGet(
            options.slot(), () -> Slot.newName(query.table().name().table()));
  }

  /**
   * On the JobManager. A temporary slot must wait for its reader, so its position has no LSN yet.
   */
  List<Position> slices(Link link, ChangeLog.Readers readers) throws SQLException, IOException {
    if (options.start().adoptsSlot()) {
      Position checked = checked(link, name, Slot.Kind.ADOPTED);
      return List.of(slice(checked, null, true, adopt(link)));
    }
    if (!readers.checkpointed()) {
      return List.of(checked(link, "", Slot.Kind.TEMPORARY));
    }
    Position checked = checked(link, name, Slot.Kind.CREATED);
    if (mayExist) {
      Slot.drop(link, name);
    }
    List<List<String>> bounds = new ArrayList<>();
    if (checked.unread() != null && readers.aligned()) {
      bounds.addAll(
          KeyRanges.bounds(link, bind(link).table().stored(), checked.key(), readers.count()));
    }
    long lsn = create(link, checked);
    if (bounds.isEmpty()) {
      return List.of(slice(checked, checked.unread(), true, lsn));
    }
    bounds.add(0, List.of());
    bounds.add(List.of());
    return IntStream.range(1, bounds.size())
        .mapToObj(
            i -> slice(checked, new Position.Range(bounds.get(i - 1), bounds.get(i)), false, lsn))
        .toList();
  }

  /**
   * On the reader: the one slice of a job that takes no checkpoints, with a slot on {@code holder}.
   */
  Position temporary(Link link, Replication holder) throws SQLException, IOException {
    String slot = Slot.newName("temporary");
    Position checked = checked(link, slot, Slot.Kind.TEMPORARY);
    return slice(checked, checked.unread(), true, createTemporary(link, holder, slot, checked));
  }

  Select bind(Link link) throws SQLException, IOException {
    return query.sieved(query.bind(link, query.shape().selected()));
  }

  /** The whole table as one slice, with no LSN. */
  private Position checked(Link link, String slot, Slot.Kind kind)
      throws SQLException, IOException {
    Select select = bind(link);
    StoredTable table = select.table().stored();
    String publication = Setup.check(link, select, options.publication(), null);
    boolean snapshot = options.start() == LogOptions.Start.INITIAL;
    List<String> key = KeyColumns.identifying(link, table).orElse(List.of());
    if (snapshot && key.isEmpty()) {
      throw new IOException(
          "Cannot read the rows of "
              + table.name()
              + " into a changelog: it has no primary key, by which to resume. Add one, or set 'scan.startup.mode' = 'latest-offset'.");
    }
    return new Position(
        new Slot(slot, publication, kind),
        Layout.of(link, table.name(), publication),
        key,
        List.of(),
        snapshot ? new Position.Range(List.of(), List.of()) : null,
        true,
        0,
        0);
  }

  private static Position slice(
      Position whole, Position.@Nullable Range range, boolean follows, long lsn) {
    return new Position(
        whole.slot(), whole.layout(), whole.key(), List.of(), range, follows, lsn, 0);
  }

  private static long createTemporary(Link link, Replication holder, String slot, Position checked)
      throws SQLException, IOException {
    long lsn = holder.createTemporary(slot);
    if (checked.unread() != null) {
      // A commit from just before the slot is not in its log, and may not show to a chunk yet.
      Member.awaitWriters(link, checked.layout().table());
    }
    return lsn;
  }

  /** Does all that may wait or fail with a temporary slot, and copies that at the very end. */
  private long create(Link link, Position checked) throws SQLException, IOException {
    if (Slot.find(link, name).isPresent()) {
      throw taken();
    }
    String temporary = Slot.newName("temporary");
    try (Replication holder = new Replication(query.table().server())) {
      long lsn = createTemporary(link, holder, temporary, checked);
      mayExist = true;
      // Not by Link.call: after an interrupt, nobody would know of the slot.
      link.prepare(
              "SELECT pg_copy_logical_replication_slot(?::name, ?::name, false)",
              List.of(temporary, name))
          .execute();
      LOG.info(
          "The changelog of {} has the replication slot {}. When no checkpoint needs it any more, run: {}",
          query.name(),
          name,
          Slot.dropStatement(name));
      return lsn;
    } catch (SQLException e) {
      // Only a lost connection leaves the outcome open.
      mayExist &= String.valueOf(e.getSQLState()).startsWith("08");
      if (EXISTS.equals(e.getSQLState())) {
        throw taken();
      }
      throw e;
    }
  }

  private IOException taken() {
    return new IOException(
        String.format(
            "Cannot create the replication slot %s for %s: it exists, and each scan of each job needs its own. Choose another"
                + " 'slot.name' or none, or restore the job that it belongs to. If nothing needs it, run:%n%s",
            name, query.name(), Slot.dropStatement(name)));
  }

  private long adopt(Link link) throws SQLException, IOException {
    Slot.Status status = Slot.find(link, name).orElse(null);
    if (status == null) {
      throw cannotAdopt(
          "the database has no such slot of pgoutput. A new one has only later changes:\n"
              + "SELECT pg_create_logical_replication_slot('"
              + name
              + "', 'pgoutput');");
    }
    if (!status.holder().isEmpty()) {
      throw new SQLException(
          "The replication slot " + name + " is being read by process " + status.holder() + ".",
          "55P03");
    }
    if (options.start() == LogOptions.Start.COMMITTED_OFFSET) {
      return status.confirmed();
    }
    long end = Moment.of(link).lsn();
    if (options.lsn() < status.confirmed() || options.lsn() > end) {
      throw cannotAdopt(
          String.format(
              "it has the log from %s to %s, and 'scan.startup.lsn' is %s. Choose a position between them.",
              Lsn.print(status.confirmed()), Lsn.print(end), Lsn.print(options.lsn())));
    }
    return options.lsn();
  }

  private IOException cannotAdopt(String reason) {
    return new IOException(
        "Cannot follow " + query.name() + " from the replication slot " + name + ": " + reason);
  }
}
