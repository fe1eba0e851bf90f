package io.weft.lookup;

import io.weft.core.metric.Readings;
import io.weft.core.port.Commit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.jspecify.annotations.Nullable;

/**
 * The probes that wait for their rows. Used under the lock of its {@link TaskThread}.
 *
 * <p>A probe is looked up again whenever the cache has moved to another commit, or where there is
 * no feed, now and then in the store. Once its key is there, or its time is up, a last lookup with
 * all that has been committed gives its answer, whatever that is.
 */
final class Parking {
  /** A probe is polled again after a quarter of its age, but at least this often. */
  private static final long SLOWEST_POLL_MILLIS = 1000;

  private final Waiting plan;
  private final Lookup rows;
  private final @Nullable Lookup keys;
  private final ProjectedRowData keyOfProbe;
  private final TaskThread task;
  private final Runnable startTicking;
  private final List<Parked> parked = new ArrayList<>();
  private final AtomicLong waiting = new AtomicLong();
  private final AtomicLong timeouts = new AtomicLong();

  // A tick goes through the probes only at another commit, or when one of them is due.
  private @Nullable Commit scannedAt;
  private long nextDue = Long.MAX_VALUE;

  private static final class Parked {
    final RowData probe;
    final long since;
    final CompletableFuture<List<RowData>> answer = new CompletableFuture<>();

    /** Whether a lookup of it is running. */
    boolean busy;

    @Nullable Commit lookedAt;
    long nextPoll;

    Parked(RowData probe, long since) {
      this.probe = probe;
      this.since = since;
    }
  }

  /**
   * @param rows gives the answers
   * @param keys finds filtered-out rows too, unless {@code rows} does
   */
  Parking(Waiting plan, Lookup rows, @Nullable Lookup keys, TaskThread task, MetricGroup operator) {
    this.plan = plan;
    this.rows = rows;
    this.keys = keys;
    this.keyOfProbe =
        ProjectedRowData.from(plan.keyColumns().stream().mapToInt(Integer::intValue).toArray());
    this.task = task;
    this.startTicking = task.ticker(this::tick);
    Readings readings = new Readings(operator.addGroup("wait"));
    readings.gauge("numWaiting", waiting::get);
    readings.counter("numTimeouts", timeouts::get);
  }

  /** The answer for a probe that has just missed, and that the caller no longer changes. */
  CompletableFuture<List<RowData>> park(RowData probe, long since) {
    Parked fact = new Parked(probe, since);
    // With no cache and no filter, the miss has been the first poll.
    if (!plan.polls() || keys != null || plan.uncached() != null) {
      look(fact, task.now());
    }
    if (!fact.answer.isDone()) {
      parked.add(fact);
      nextDue = Math.min(nextDue, dueAt(fact));
      waiting.incrementAndGet();
      var _ = fact.answer.whenComplete((found, failure) -> waiting.decrementAndGet());
      startTicking.run();
    }
    return fact.answer;
  }

  private boolean tick() {
    long now = task.now();
    Commit commit = watched().commit();
    if (now < nextDue && Objects.equals(scannedAt, commit)) {
      return !parked.isEmpty();
    }
    scannedAt = commit;
    // An answer can bring its fact's next change, which may be parked at once.
    for (Parked fact : List.copyOf(parked)) {
      if (fact.busy) {
        continue;
      }
      if (now - fact.since >= plan.limit().toMillis()) {
        settle(fact, true);
      } else if (plan.polls() ? now >= fact.nextPoll : !Objects.equals(fact.lookedAt, commit)) {
        look(fact, now);
      }
    }
    parked.removeIf(fact -> fact.answer.isDone());
    nextDue = parked.stream().mapToLong(this::dueAt).min().orElse(Long.MAX_VALUE);
    return !parked.isEmpty();
  }

  /** When the probe next needs a tick, unless a commit comes first. */
  private long dueAt(Parked fact) {
    long limit = fact.since + plan.limit().toMillis();
    return fact.busy ? Long.MIN_VALUE : plan.polls() ? Math.min(limit, fact.nextPoll) : limit;
  }

  private Lookup watched() {
    return keys == null ? rows : keys;
  }

  private void look(Parked fact, long now) {
    fact.lookedAt = watched().commit();
    fact.nextPoll = now + Math.min(SLOWEST_POLL_MILLIS, (now - fact.since) / 4);
    CompletableFuture<List<RowData>> looked =
        watched().findLater(keys == null ? fact.probe : keyOfProbe.replaceRow(fact.probe));
    // The usual case at each commit: the cache has said no again.
    if (looked.isDone() && !looked.isCompletedExceptionally() && looked.join().isEmpty()) {
      return;
    }
    then(
        fact,
        looked,
        found -> {
          if (found.isEmpty()) {
            fact.busy = false;
          } else if (keys == null) {
            fact.answer.complete(found);
          } else if (rows.covers(keys)) {
            answer(fact, false);
          } else {
            settle(fact, false);
          }
        });
  }

  private void settle(Parked fact, boolean timeIsUp) {
    then(fact, rows.refreshed(), refreshed -> answer(fact, timeIsUp));
  }

  private void answer(Parked fact, boolean timeIsUp) {
    then(
        fact,
        rows.findLater(fact.probe),
        found -> {
          timeouts.addAndGet(timeIsUp && found.isEmpty() ? 1 : 0);
          fact.answer.complete(found);
        });
  }

  private <T> void then(Parked fact, CompletableFuture<T> step, Consumer<T> next) {
    fact.busy = true;
    var _ =
        (step.isDone() ? step.thenAccept(next) : step.thenAcceptAsync(next, task))
            .whenComplete((done, failure) -> {
              if (failure != null) {
                fact.answer.completeExceptionally(failure);
              }
            });
  }
}
