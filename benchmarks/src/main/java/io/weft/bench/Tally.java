package io.weft.bench;

import io.weft.cli.local.Drain;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.flink.table.data.RowData;

/** The checksum of what reached a sink, and when its first and last rows did. */
final class Tally {
  private final ToLongFunction<RowData> hasher;
  private Checksum checksum = Checksum.EMPTY;
  private long firstNanos = Long.MAX_VALUE;
  private long lastNanos = Long.MIN_VALUE;
  private double allocatedBefore = Double.NaN;

  Tally(List<Field> fields) {
    hasher = Checksum.hasher(fields);
  }

  /** One subtask's part. It touches nothing shared between its first row and its last. */
  Drain drain() {
    return new Drain() {
      private long rows;
      private long sum;
      private long first = Long.MAX_VALUE;

      @Override
      public void accept(RowData row) {
        if (rows++ == 0) {
          begin();
          first = System.nanoTime();
        }
        sum += hasher.applyAsLong(row);
      }

      @Override
      public void finish() {
        add(new Checksum(rows, sum), first, System.nanoTime());
      }
    };
  }

  private synchronized void begin() {
    if (Double.isNaN(allocatedBefore)) {
      allocatedBefore = Allocation.bytes();
    }
  }

  /** The {@link Allocation} when the first row came. */
  synchronized double allocatedBefore() {
    return allocatedBefore;
  }

  synchronized void add(Checksum part, long first, long last) {
    checksum = checksum.plus(part);
    firstNanos = Math.min(firstNanos, first);
    lastNanos = Math.max(lastNanos, last);
  }

  synchronized Checksum checksum() {
    return checksum;
  }

  synchronized long firstNanos() {
    return firstNanos;
  }

  synchronized long lastNanos() {
    return lastNanos;
  }
}
