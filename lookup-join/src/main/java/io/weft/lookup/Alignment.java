package io.weft.lookup;

import io.weft.lookup.cache.Cache;
import io.weft.lookup.cache.Currency;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Holds facts until a cache has caught up with their event time. Used under the lock of its {@link
 * TaskThread}.
 */
final class Alignment {
  private record Held(long time, CompletableFuture<Void> released) {}

  private final Cache cache;
  private final Duration idleAfter;
  private final boolean mayHurry;
  private final TaskThread task;
  private final Runnable startTicking;
  private final PriorityQueue<Held> held =
      new PriorityQueue<>(Comparator.comparingLong(Held::time));

  /** Takes {@code mayHurry} to say that a refresh is cheap. */
  Alignment(Cache cache, Duration idleAfter, boolean mayHurry, TaskThread task) {
    this.cache = cache;
    this.idleAfter = idleAfter;
    this.mayHurry = mayHurry;
    this.task = task;
    this.startTicking = task.ticker(this::tick);
  }

  /**
   * Null if a fact of this time may be joined now. Otherwise it completes, on the task's thread,
   * when it may.
   */
  @Nullable CompletableFuture<Void> hold(long eventTime) {
    if (eventTime <= reached()) {
      return null;
    }
    // A fact from the future would hold the stream's watermark until then.
    Held fact = new Held(Math.min(eventTime, task.now()), new CompletableFuture<>());
    held.add(fact);
    startTicking.run();
    return fact.released;
  }

  /**
   * An idle table has nothing on its way, so it is enough to have looked at it after the fact's
   * time.
   */
  private long reached() {
    Currency.Reach reach = cache.currency().reach();
    return reach.isIdle(idleAfter)
        ? Math.max(reach.eventTime(), reach.asOfMillis())
        : reach.eventTime();
  }

  private boolean tick() {
    // A cache that has given up reaches no further time.
    Optional<IOException> stale = cache.staleness();
    while (stale.isPresent() && !held.isEmpty()) {
      held.remove().released.completeExceptionally(stale.get());
    }
    for (long reached = reached(); !held.isEmpty() && held.element().time <= reached; ) {
      held.remove().released.complete(null);
    }
    if (!held.isEmpty() && mayHurry && cache.currency().reach().isIdle(idleAfter)) {
      var _ = cache.refreshed();
    }
    return !held.isEmpty();
  }
}
