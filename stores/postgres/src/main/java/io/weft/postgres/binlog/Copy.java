package io.weft.postgres.binlog;

import com.alibaba.hologres.client.model.binlog.BinlogRecord;
import io.weft.postgres.read.LoggedQuery;
import java.io.IOException;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * One shard's snapshot, which proceeds in key order and can be taken up after any key.
 *
 * <p>A query does not tell which record of the binlog it saw last, only that this lies between the
 * binlog's ends before and after it began. So the changes between those two are laid over its rows.
 * That gives the rows as of the later end, whichever of the changes the query saw.
 */
final class Copy {
  private final KeyOrder order;

  /** The rows up to this key have been emitted. */
  private List<Object> done;

  /**
   * While a scan is open, the later rows that it may have wrong. Null for one that does not show.
   */
  private @Nullable NavigableMap<List<Object>, @Nullable RowData> overlay;

  /** Takes the rows. {@link #done()} includes each by then. */
  interface Target {
    void add(RowData row) throws IOException;
  }

  Copy(KeyOrder order, List<String> done) throws IOException {
    this.order = order;
    this.done = order.parse(done);
  }

  List<String> done() {
    return order.print(done);
  }

  /** Whether the record's row has been emitted, so that a change to it must be too. */
  boolean covers(BinlogRecord record) throws IOException {
    return !done.isEmpty() && order.compare(order.of(record), done) <= 0;
  }

  /** Whether the changes that it does not cover matter. Before a scan they do not: it sees them. */
  boolean isOpen() {
    return overlay != null;
  }

  /** Notes what the row of a record's key now is. */
  void overlay(BinlogRecord record, @Nullable RowData row) throws IOException {
    Objects.requireNonNull(overlay).put(order.of(record), row);
  }

  /** Starts the scan of the remaining rows. */
  LoggedQuery.Sorted open(LoggedQuery query, int shard) throws IOException {
    overlay = new TreeMap<>(order);
    return query.scan(order.after(shard, done), order.columns());
  }

  /** Emits the scan's rows and the overlay's, in key order. */
  void merge(LoggedQuery.Sorted scan, Target target) throws IOException {
    NavigableMap<List<Object>, @Nullable RowData> changed = Objects.requireNonNull(overlay);
    for (GenericRowData row = scan.next(); row != null; row = scan.next()) {
      List<Object> key = order.of(row);
      order.checkAscending(done, key);
      if (!changed.containsKey(key)) {
        changed.put(key, row);
      }
      drain(changed.headMap(key, true), target);
    }
    drain(changed, target);
  }

  private void drain(NavigableMap<List<Object>, @Nullable RowData> rows, Target target)
      throws IOException {
    for (var next = rows.pollFirstEntry(); next != null; next = rows.pollFirstEntry()) {
      done = next.getKey();
      RowData row = next.getValue();
      if (row != null) {
        target.add(row);
      }
    }
  }
}
