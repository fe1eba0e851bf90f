package io.weft.sink;

import io.weft.core.group.WideTable;
import io.weft.core.metric.Readings;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.function.ThrowingRunnable;

/** A writing subtask's metrics for each group, over all its buffers. */
final class WriteMetrics {
  private final List<MergeBuffer> buffers = new CopyOnWriteArrayList<>();
  private final WideTable table;
  private final AtomicLongArray flushMillis;

  WriteMetrics(WideTable table, MetricGroup operator) {
    this.table = table;
    flushMillis = new AtomicLongArray(table.groups().size());
    for (int i = 0; i < table.groups().size(); i++) {
      int group = i;
      String name = table.groups().get(group).name();
      if (!name.isEmpty()) {
        Readings readings = new Readings(operator.addGroup("group", name));
        readings.counter("numRowsIn", sum(group, tally -> tally.arrived));
        readings.counter("numRowsMerged", sum(group, tally -> tally.merged));
        readings.counter("numRowsLate", sum(group, tally -> tally.late));
        readings.gauge("bufferBytes", sum(group, tally -> tally.bytes));
        readings.gauge("latestFlushTime", () -> flushMillis.get(group));
      }
    }
  }

  MergeBuffer newBuffer(int bytes) {
    MergeBuffer buffer = new MergeBuffer(table, bytes);
    buffers.add(buffer);
    return buffer;
  }

  /**
   * Runs what empties a buffer into the store, and notes its time for the groups that were in it.
   */
  <E extends Exception> void timeFlush(MergeBuffer buffer, ThrowingRunnable<E> flush) throws E {
    long start = System.nanoTime();
    buffer.mergeWaiting();
    int[] groups =
        IntStream.range(0, flushMillis.length())
            .filter(group -> buffer.tallies[group].bytes > 0)
            .toArray();
    flush.run();
    for (int group : groups) {
      flushMillis.set(group, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
      buffer.tallies[group].bytes = 0;
    }
  }

  private LongSupplier sum(int group, ToLongFunction<Tally> value) {
    return () ->
        buffers.stream().mapToLong(buffer -> value.applyAsLong(buffer.tallies[group])).sum();
  }
}
