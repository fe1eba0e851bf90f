package io.weft.bench;

import io.weft.cli.Job;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.flink.table.data.RowData;

/**
 * Small transactions at a steady pace, and how long each took to show. They are numbered from 1,
 * and each has the batch of its number to itself.
 */
final class PacedCommits {
  static final Figure MEDIAN = Figure.delay("p50");
  static final Figure TAIL = Figure.delay("p99");
  private static final int PER_SECOND = 200;
  private static final int BATCH_ROWS = 10;

  final LoggedTable table;
  final int count;
  private final AtomicLongArray seen;
  private final long[] sent;

  PacedCommits(Postgres server, Settings settings) {
    count = settings.window * PER_SECOND / 1000;
    table =
        new LoggedTable(
            server, settings, Math.max(count + 1, settings.rows / BATCH_ROWS), BATCH_ROWS);
    seen = new AtomicLongArray(count + 1);
    sent = new long[count + 1];
  }

  static String describe(Settings settings) {
    return String.format(
        Locale.ROOT,
        "%d transactions of %d updates a second, for %,d ms",
        PER_SECOND,
        BATCH_ROWS,
        settings.window);
  }

  /** Commits them all, ends the job once its output is {@code expected}, and notes the delays. */
  Job.Cost run(Arena arena, Job job, Watch output, Checksum expected) {
    output.expect(expected);
    send();
    Job.Cost cost = output.conclude(job);
    report(arena);
    return cost;
  }

  private void send() {
    long start = System.nanoTime();
    table.commit(
        1,
        count + 1,
        true,
        transaction -> {
          LockSupport.parkNanos(
              start + transaction * 1_000_000_000L / PER_SECOND - System.nanoTime());
          sent[transaction] = System.nanoTime();
        });
  }

  /** Takes an updated row. Of a transaction's rows, the last one counts. */
  void see(RowData row) {
    seen.set(LoggedTable.batchOf(row), System.nanoTime());
  }

  private void report(Arena arena) {
    double[] delays =
        IntStream.rangeClosed(1, count)
            .mapToDouble(i -> (double) (seen.get(i) - sent[i]))
            .toArray();
    arena.note(MEDIAN, StatUtils.percentile(delays, 50));
    arena.note(TAIL, StatUtils.percentile(delays, 99));
  }
}
