package io.weft.bench;

import io.weft.cli.local.Drain;
import io.weft.cli.local.Feed;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.function.ObjDoubleConsumer;
import java.util.function.ToLongFunction;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/**
 * Both ends of a join whose table changes: sends probes on a schedule, and checks and times each
 * answer. Latency counts from when a probe was due, so a stall is charged to every probe that it
 * holds up. After the last phase, closing probes go to a tally, for the final checksum.
 *
 * <p>Source, join and sink are one chain, so one thread does all but the changes.
 */
final class PacedProbes implements Feed.Reader, Drain {
  /**
   * Lasts at least {@code length}, and until the answers have settled on the new versions.
   *
   * @param change starts with the phase, on another thread
   * @param versions of each key after the change
   */
  record Phase(Delays delays, Duration length, Runnable change, IntUnaryOperator versions) {}

  static final int PER_SECOND = 10_000;

  /** What a probe carries through the join: its key's number, and when it was due. */
  static final List<Field> CARRIED =
      List.of(new Field("key_number", Field.Type.INT), new Field("due", Field.Type.BIGINT));

  private static final long INTERVAL = Duration.ofSeconds(1).toNanos() / PER_SECOND;
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  /** So many new answers in a row show that a change has arrived. */
  private static final int SETTLED = 1000;

  private static final int MOST_CLOSING_PROBES = 50_000;
  private static final int CLOSING = -1;

  private final Dimension dimension;
  private final Rows keys;
  private final int[] probes;
  private final ObjDoubleConsumer<Figure> notes;
  private final List<Phase> phases;
  private final ToLongFunction<RowData> hasher;
  private final Tally tally;
  private final Drain closingDrain;
  private final Feed.Reader closing;
  private final DescriptiveStatistics latencies = new DescriptiveStatistics();

  private int phase = -1;
  private CompletableFuture<?> change = CompletableFuture.completedFuture(null);
  private long began;
  private long due;
  private int next;
  private long lastAnswer;
  private long longestGap;
  private int newInARow;

  PacedProbes(
      Settings settings,
      Dimension dimension,
      int[] probes,
      ObjDoubleConsumer<Figure> notes,
      List<Phase> phases) {
    this.dimension = dimension;
    this.probes = probes;
    this.notes = notes;
    this.phases = phases;
    keys = new Rows(settings, CARRIED);
    hasher = Checksum.hasher(dimension.joined());
    tally = new Tally(dimension.joined());
    closingDrain = tally.drain();
    closing = Rows.reader(0, 1, closingProbes(), i -> probe(probes[i], CLOSING, 0));
  }

  int closingProbes() {
    return Math.min(probes.length, MOST_CLOSING_PROBES);
  }

  Tally closingAnswers() {
    return tally;
  }

  @Override
  public InputStatus poll(Consumer<RowData> out) {
    if (phase < 0 || (phase < phases.size() && phaseIsOver())) {
      advance();
    }
    if (phase == phases.size()) {
      return closing.poll(out);
    }
    // Spinning would take a core from the refresh, and the source's own idling is too coarse.
    while (due - System.nanoTime() > 0) {
      LockSupport.parkNanos(due - System.nanoTime());
    }
    out.accept(probe(probes[next], probes[next], due));
    next = (next + 1) % probes.length;
    due += INTERVAL;
    return InputStatus.MORE_AVAILABLE;
  }

  private RowData probe(int key, int number, long dueAt) {
    GenericRowData row = keys.key(key);
    row.setField(row.getArity() - 2, number);
    row.setField(row.getArity() - 1, dueAt);
    return row;
  }

  /** Not while probes are overdue, whose waits belong to this phase. */
  private boolean phaseIsOver() {
    Phase current = phases.get(phase);
    long now = System.nanoTime();
    long overtime = now - began - current.length().toNanos();
    if (overtime < 0) {
      return false;
    }
    if (change.isDone()) {
      change.join();
      if (newInARow >= SETTLED && now - due <= 0) {
        return true;
      }
    }
    if (overtime > PATIENCE.toNanos()) {
      throw new IllegalStateException(
          "Cannot finish the %s phase: after %d s the answers are still old or late."
              .formatted(current.delays().phase(), PATIENCE.toSeconds()));
    }
    return false;
  }

  private void advance() {
    if (phase >= 0) {
      Delays delays = phases.get(phase).delays();
      notes.accept(delays.latency(), latencies.getPercentile(99.9));
      notes.accept(delays.gap(), (double) longestGap);
    }
    latencies.clear();
    longestGap = 0;
    newInARow = 0;
    if (++phase < phases.size()) {
      change = CompletableFuture.runAsync(phases.get(phase).change());
    }
    began = System.nanoTime();
    due = began;
    lastAnswer = began;
  }

  @Override
  public void accept(RowData row) {
    long now = System.nanoTime();
    int key = row.getInt(row.getArity() - 2);
    if (key == CLOSING) {
      closingDrain.accept(row);
      return;
    }
    latencies.addValue((double) (now - row.getLong(row.getArity() - 1)));
    longestGap = Math.max(longestGap, now - lastAnswer);
    lastAnswer = now;
    if (isAsAfter(phase, key, row)) {
      newInARow++;
    } else if (phase > 0 && isAsAfter(phase - 1, key, row)) {
      newInARow = 0;
    } else {
      throw new IllegalStateException(
          "Cannot accept the answer for key number %d in the %s phase: it is neither old nor new."
              .formatted(key, phases.get(phase).delays().phase()));
    }
  }

  private boolean isAsAfter(int phaseNumber, int key, RowData row) {
    int version = phases.get(phaseNumber).versions().applyAsInt(key);
    RowData right = dimension.answer(key, key, version).get(0);
    return hasher.applyAsLong(row) == hasher.applyAsLong(right);
  }

  @Override
  public void finish() {
    closingDrain.finish();
  }
}
