package io.weft.bench;

import io.weft.cli.Job;
import io.weft.cli.local.Drain;
import io.weft.cli.local.Feed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.ObjDoubleConsumer;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;

/**
 * Both ends of a join in which facts wait. Sends facts as fast as the job takes them, and counts
 * the results in a window that opens once the first waits are over and closes before the input
 * does. So neither the start, when nothing is released, nor the tail is in the rate.
 */
final class SteadyFacts implements Feed.Reader, Drain {
  static final Figure RATE =
      Figure.reading("facts", rate -> String.format(Locale.ROOT, "%,.0f/s", rate));
  static final Figure PER_FACT =
      Figure.reading("per fact", nanos -> String.format(Locale.ROOT, "%,.0f ns", nanos));

  private static final int TICKS_PER_DELAY = 10;

  /** The delay, a tick until the commit, and time for a refresh to find it. */
  private static final int TICKS_BEFORE_WINDOW = 14;

  private final Rows keys;
  private final int known;
  private final int[] probes;
  private final Drain output;

  // Written by the task's thread.
  private final AtomicLong sent = new AtomicLong();
  private final AtomicLong joined = new AtomicLong();
  private final AtomicInteger nextKey;
  private int position;

  private volatile boolean ending;
  private volatile boolean ended;

  /**
   * @param probes are sent in a cycle. For each from {@code known} up, the fact gets the lowest key
   *     number that neither the table nor an earlier fact has.
   */
  SteadyFacts(Rows keys, int known, int[] probes, Drain output) {
    this.keys = keys;
    this.known = known;
    this.probes = probes;
    this.output = output;
    nextKey = new AtomicInteger(known);
  }

  @Override
  public InputStatus poll(Consumer<RowData> out) {
    if (ending) {
      ended = true;
      return InputStatus.END_OF_INPUT;
    }
    int probe = probes[position];
    position = position + 1 == probes.length ? 0 : position + 1;
    sent.setRelease(sent.getPlain() + 1);
    out.accept(keys.key(probe < known ? probe : nextKey.getAndIncrement()));
    return InputStatus.MORE_AVAILABLE;
  }

  @Override
  public void accept(RowData row) {
    output.accept(row);
    joined.setRelease(joined.getPlain() + 1);
  }

  @Override
  public void finish() {
    output.finish();
  }

  long sent() {
    return sent.get();
  }

  /** The new keys so far have the numbers from the table's size up to this one. */
  int nextKey() {
    return nextKey.get();
  }

  /**
   * Notes the rate, and sees the job to its end.
   *
   * @param due is told below which key number all facts were sent at least {@code delay} ago. After
   *     the window, all are due at once.
   */
  Job.Cost run(
      Job job, Duration delay, Duration window, IntConsumer due, ObjDoubleConsumer<Figure> notes) {
    try (job) {
      long tick = delay.toNanos() / TICKS_PER_DELAY;
      while (sent() == 0 && !job.hasEnded()) {
        LockSupport.parkNanos(tick / 10);
      }
      int last = TICKS_BEFORE_WINDOW + (int) Math.max(1, window.toNanos() / tick);
      List<Mark> marks = new ArrayList<>();
      for (int i = 0; i <= last && !job.hasEnded(); i++) {
        Mark mark = new Mark(System.nanoTime(), joined.get(), nextKey());
        marks.add(mark);
        if (i >= TICKS_PER_DELAY) {
          due.accept(marks.get(i - TICKS_PER_DELAY).nextKey());
        }
        while (i < last && System.nanoTime() - mark.nanos() < tick) {
          LockSupport.parkNanos(mark.nanos() + tick - System.nanoTime());
        }
      }
      ending = true;
      // A job that is full takes its last fact only when an earlier one is released.
      for (boolean over = false; !over; LockSupport.parkNanos(tick / 10)) {
        over = ended || job.hasEnded();
        due.accept(nextKey());
      }
      Job.Cost cost = job.await();
      Mark first = marks.get(TICKS_BEFORE_WINDOW);
      Mark end = marks.get(last);
      double nanos =
          (double) (end.nanos() - first.nanos()) / (double) (end.joined() - first.joined());
      notes.accept(PER_FACT, nanos);
      notes.accept(RATE, 1e9 / nanos);
      return cost;
    }
  }

  private record Mark(long nanos, long joined, int nextKey) {}
}
