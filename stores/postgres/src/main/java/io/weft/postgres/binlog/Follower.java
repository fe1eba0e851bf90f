package io.weft.postgres.binlog;

import com.alibaba.hologres.client.model.binlog.BinlogRecord;
import io.weft.core.port.ChangeLog;
import io.weft.core.store.Workers;
import io.weft.postgres.Retrying;
import io.weft.postgres.read.LoggedQuery;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.table.StoredTable;
import io.weft.postgres.table.TableName;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** One reader's shards: their snapshots one after another, and their changes throughout. */
final class Follower {
  private final DeclaredTable declared;
  private final Retrying connection;
  private final LoggedQuery query;
  private final TableName table;
  private final Values values;
  private final ChangeLog.Output<Position> output;
  private final Duration checkInterval;
  private final Map<Integer, Shard> shards = new LinkedHashMap<>();
  private long checkedAt;

  /** Checks that the binlog still has all that follows the positions. */
  Follower(
      DeclaredTable declared,
      Retrying connection,
      LoggedQuery query,
      List<Position> positions,
      ChangeLog.Output<Position> output,
      Duration checkInterval)
      throws IOException {
    this.declared = declared;
    this.connection = connection;
    this.query = query;
    this.table = query.table().name();
    this.values = new Values(table, query.columns());
    this.output = output;
    this.checkInterval = checkInterval;
    for (Position position : check(positions)) {
      shards.put(position.shard(), new Shard(position));
    }
  }

  /** Reads until it fails or is interrupted. */
  void follow(Subscription.Opener opener) throws IOException {
    try (Subscription records = opener.open(declared.server(), table, positions())) {
      for (Shard shard : shards.values()) {
        shard.finishSnapshot(records);
      }
      output.pastSnapshot();
      while (true) {
        step(records);
      }
    }
  }

  private void step(Subscription records) throws IOException {
    Workers.checkInterrupt();
    boolean due = System.nanoTime() - checkedAt >= checkInterval.toNanos();
    if (due) {
      for (Position checked : check(positions())) {
        shard(checked.shard()).confirm(checked);
      }
    }
    List<BinlogRecord> batch = records.poll();
    for (BinlogRecord record : batch) {
      shard(record.getShardId()).pairing.add(record);
      reportIfFull();
    }
    for (Shard shard : shards.values()) {
      shard.pairing.flush();
    }
    if (due || !batch.isEmpty()) {
      output.reached(positions());
    }
  }

  /** The binlog records no DDL and no expiry, so the catalog is asked. */
  private List<Position> check(List<Position> positions) throws IOException {
    checkedAt = System.nanoTime();
    return ask(link -> {
      Extent extent =
          new Extent(link, StoredTable.find(link, table).orElseThrow(() -> Extent.replaced(table)));
      List<Position> checked = new ArrayList<>();
      for (Position position : positions) {
        checked.add(extent.check(position));
      }
      return checked;
    });
  }

  private <T> T ask(Retrying.Work<T> question) throws IOException {
    return connection.run("read the binlog of " + table, question);
  }

  private void reportIfFull() throws IOException {
    if (output.isFull()) {
      output.reached(positions());
    }
  }

  private List<Position> positions() {
    return shards.values().stream().map(Shard::position).toList();
  }

  private Shard shard(int number) {
    return Objects.requireNonNull(shards.get(number));
  }

  private @Nullable RowData shown(@Nullable BinlogRecord record) throws IOException {
    return record == null ? null : query.show(column -> values.of(record, column));
  }

  /** A shard's place, which moves only by whole changes. */
  private final class Shard {
    private final Position first;
    private final Pairing pairing;
    private long lsn;
    private long micros;
    private @Nullable Copy copy;

    Shard(Position first) throws IOException {
      this.first = first;
      this.lsn = first.lsn();
      this.micros = first.micros();
      List<String> copied = first.copied();
      this.copy = copied == null ? null : new Copy(new KeyOrder(query.table()), copied);
      this.pairing = new Pairing(table, lsn, this::change);
    }

    Position position() {
      return new Position(
          first.shard(),
          first.shards(),
          first.tableId(),
          lsn,
          micros,
          copy == null ? null : copy.done());
    }

    void confirm(Position checked) {
      if (checked.lsn() == lsn) {
        micros = checked.micros();
      }
    }

    void finishSnapshot(Subscription records) throws IOException {
      Copy rest = copy;
      if (rest == null) {
        return;
      }
      // Without this, the overlay would hold all that has changed since the checkpoint.
      catchUp(records);
      try (LoggedQuery.Sorted scan = rest.open(query, first.shard())) {
        catchUp(records);
        rest.merge(
            scan,
            row -> {
              output.change(null, row);
              reportIfFull();
            });
      }
      copy = null;
      output.reached(positions());
    }

    private void catchUp(Subscription records) throws IOException {
      long end = ask(link -> Extent.latest(link, query.table(), first.shard()));
      while (lsn < end) {
        step(records);
      }
    }

    private void change(
        @Nullable BinlogRecord before, @Nullable BinlogRecord after, BinlogRecord last)
        throws IOException {
      if (!first.tableId().equals(last.getSchema().getTableId())) {
        throw Extent.replaced(table);
      }
      output.change(emitted(before, false), emitted(after, true));
      lsn = last.getBinlogLsn();
      micros = last.getBinlogTimestamp();
    }

    /** One side of a change, unless the snapshot has yet to come to its key. */
    private @Nullable RowData emitted(@Nullable BinlogRecord record, boolean remains)
        throws IOException {
      Copy rest = copy;
      if (record == null || rest == null || rest.covers(record)) {
        return shown(record);
      }
      if (rest.isOpen()) {
        rest.overlay(record, remains ? shown(record) : null);
      }
      return null;
    }
  }
}
