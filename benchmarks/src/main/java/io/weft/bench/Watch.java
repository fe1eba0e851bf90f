package io.weft.bench;

import io.weft.cli.Job;
import io.weft.cli.local.Drain;
import java.time.Duration;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** The sink of a job that never ends. It tells when the output has reached the right checksum. */
final class Watch implements Drain {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final List<Field> fields;
  private final ToLongFunction<RowData> hasher;
  private final boolean folds;
  private Checksum goal = Checksum.EMPTY;
  private long rows;
  private long sum;
  private long arrived;
  private long firstNanos;
  private long lastNanos;

  private Watch(List<Field> fields, boolean folds) {
    this.fields = fields;
    this.folds = folds;
    hasher = Checksum.hasher(fields);
  }

  /** Takes the checksum of the changes themselves, each with its kind. */
  static Watch changes(List<Field> fields) {
    return new Watch(fields, false);
  }

  /** Takes the checksum of the table that the changes add up to. */
  static Watch table(List<Field> fields) {
    return new Watch(fields, true);
  }

  /** Begins a stretch that ends at this checksum: of the table, or of the changes from now on. */
  synchronized void expect(Checksum next) {
    goal = next;
    arrived = 0;
    if (!folds) {
      rows = 0;
      sum = 0;
    }
  }

  @Override
  public synchronized void accept(RowData row) {
    if (arrived++ == 0) {
      firstNanos = System.nanoTime();
    }
    RowKind kind = row.getRowKind();
    int sign = folds && (kind == RowKind.UPDATE_BEFORE || kind == RowKind.DELETE) ? -1 : 1;
    row.setRowKind(folds ? RowKind.INSERT : kind);
    rows += sign;
    sum += sign * hasher.applyAsLong(row);
    row.setRowKind(kind);
    if (reached()) {
      lastNanos = System.nanoTime();
      notifyAll();
    }
  }

  private boolean reached() {
    return rows == goal.rows() && sum == goal.sum();
  }

  /** Waits for the end of the stretch. Throws if the job fails, or falls silent short of it. */
  synchronized void await(Job job) {
    long heard = System.nanoTime();
    while (!reached()) {
      long before = arrived;
      try {
        wait(100);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException("Cannot wait for the job: interrupted.", e);
      }
      if (arrived != before) {
        heard = System.nanoTime();
      } else if (job.hasEnded() || System.nanoTime() - heard > PATIENCE.toNanos()) {
        if (job.hasEnded()) {
          job.await();
        }
        throw new IllegalStateException(
            "Cannot accept the job's answer: %s, where the right one has %s."
                .formatted(new Checksum(rows, sum), goal));
      }
    }
  }

  /** Waits likewise, cancels the job, and returns what it had cost until then. */
  Job.Cost conclude(Job job) {
    try (job) {
      await(job);
      return job.cost();
    }
  }

  /** The last stretch, with any row that came after its end. */
  synchronized Tally tally() {
    Tally tally = new Tally(fields);
    tally.add(new Checksum(rows, sum), firstNanos, lastNanos);
    return tally;
  }
}
