package io.weft.lookup.cache;

import io.weft.core.port.Commit;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** How current a cache is. Its refresh thread says what it does, and any thread may ask. */
public final class Currency {
  /** Under {@link #changedAt}, while rows are changing. */
  private static final long NOW = Long.MAX_VALUE;

  private static final AtomicLong MOMENTS = new AtomicLong();

  private final Clock clock;
  private final Runnable hurry;

  // Guarded by this: what waits for a refresh that is yet to begin, and for the one that runs.
  private @Nullable CompletableFuture<Void> upcoming;
  private final List<CompletableFuture<Void>> running = new ArrayList<>();

  // The refresh thread's own.
  private long beganAt;
  private long beganMillis;

  private volatile long changedAt = NOW;
  private volatile Reach reach = new Reach(0, Long.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE);

  /**
   * What the last refresh that succeeded has shown.
   *
   * @param moment when it began, in an order that all caches share
   * @param asOfMillis the same by the clock. The cache has all that was committed before.
   * @param eventTime the table's watermark, or else its commit's time
   * @param advancedMillis the time of the commit that last raised it
   */
  public record Reach(long moment, long asOfMillis, long eventTime, long advancedMillis) {
    public boolean isIdle(Duration after) {
      return asOfMillis - advancedMillis >= after.toMillis();
    }
  }

  Currency(Clock clock, Runnable hurry) {
    this.clock = clock;
    this.hurry = hurry;
  }

  /**
   * Completes when a refresh that begins after this call has succeeded. All who ask meanwhile share
   * that refresh.
   */
  public synchronized CompletableFuture<Void> refreshed() {
    if (upcoming == null) {
      upcoming = new CompletableFuture<>();
      hurry.run();
    }
    return upcoming;
  }

  public Reach reach() {
    return reach;
  }

  /**
   * Whether this cache has every commit that the rows which {@code other} has shown so far came
   * from.
   */
  public boolean covers(Currency other) {
    return reach.moment > other.changedAt;
  }

  synchronized void begin() {
    beganAt = MOMENTS.incrementAndGet();
    beganMillis = clock.millis();
    if (upcoming != null) {
      running.add(upcoming);
      upcoming = null;
    }
  }

  /** Rows are about to change. */
  void changing() {
    changedAt = NOW;
  }

  void succeeded(Commit commit, OptionalLong watermark) {
    Reach was = reach;
    long eventTime = watermark.orElse(commit.timeMillis());
    changedAt = changedAt == NOW ? MOMENTS.incrementAndGet() : changedAt;
    reach =
        new Reach(
            beganAt,
            beganMillis,
            eventTime,
            eventTime == was.eventTime ? was.advancedMillis : commit.timeMillis());
    takeRunning().forEach(waiting -> waiting.complete(null));
  }

  /** The cache has given up. Until then, what waits goes on waiting through failed refreshes. */
  void fail(IOException cause) {
    takeRunning().forEach(waiting -> waiting.completeExceptionally(cause));
  }

  private synchronized List<CompletableFuture<Void>> takeRunning() {
    List<CompletableFuture<Void>> taken = List.copyOf(running);
    running.clear();
    return taken;
  }
}
