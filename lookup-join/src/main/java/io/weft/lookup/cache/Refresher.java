package io.weft.lookup.cache;

import io.weft.core.feed.TableTooLarge;
import io.weft.core.store.Workers;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.TimeUtils;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A cache's background thread: it refreshes on a schedule or on request, and retries failures. A
 * second thread notices a refresh that hangs.
 */
final class Refresher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Refresher.class);

  /** The clock may be set while the thread waits. */
  private static final long CLOCK_CHECK_MILLIS = 250;

  /** So that a short {@code weft.max-staleness} does not take a slow refresh for a hung one. */
  private static final Duration LEAST_HANG = Duration.ofMinutes(1);

  private final String name;
  private final CachePolicy policy;
  private final Clock clock;
  private final ThrowingRunnable<IOException> refresh;
  private final List<Thread> threads = new ArrayList<>();

  /** Set while refreshes have been failing, or one has hung, for longer than the policy allows. */
  private volatile @Nullable IOException tooStale;

  private volatile boolean closed;

  // Guarded by this. Attempts are numbered from 1.
  private long begun;
  private long ended;
  private long succeeded;
  private long wanted;
  private @Nullable Throwable failure;
  private Instant begunAt = Instant.MIN;
  private Duration longest = Duration.ZERO;

  Refresher(String name, CachePolicy policy, Clock clock, ThrowingRunnable<IOException> refresh) {
    this.name = name;
    this.policy = policy;
    this.clock = clock;
    this.refresh = refresh;
  }

  void start() {
    threads.add(Workers.start("weft-refresh " + name, this::run));
    threads.add(Workers.start("weft-watch " + name, this::watch));
  }

  /** The pause after this many earlier failures in a row. */
  static Duration backoff(int failures) {
    return Duration.ofMillis(Math.min(30_000, 200L << Math.min(failures, 10)));
  }

  /**
   * Waits for a refresh that begins after this call.
   *
   * @param orFirstLoad whether a first load that is still running will do
   */
  synchronized void awaitCurrent(boolean orFirstLoad) throws IOException, InterruptedException {
    long needed = orFirstLoad && succeeded == 0 ? 1 : begun + 1;
    long last = begun + 1 + policy.maxRetries();
    wanted = Math.max(wanted, needed);
    notifyAll();
    while (succeeded < needed) {
      if (failure != null && (ended >= last || isFinal(failure))) {
        String reason = String.valueOf(failure.getMessage());
        throw new IOException(
            reason.startsWith("Cannot ") ? reason : "Cannot load " + name + ": " + failure,
            failure);
      }
      wait();
    }
  }

  /** Has the next refresh begin now. */
  synchronized void hurry() {
    wanted = begun + 1;
    notifyAll();
  }

  Optional<IOException> staleness() {
    return Optional.ofNullable(tooStale);
  }

  void checkFresh() throws IOException {
    IOException stale = tooStale;
    if (stale != null) {
      throw new IOException(stale.getMessage(), stale.getCause());
    }
  }

  private static boolean isFinal(Throwable failure) {
    return failure instanceof TableTooLarge || failure instanceof Error;
  }

  private void run() {
    Instant first = clock.instant();
    Instant failingSince = null;
    int failures = 0;
    try {
      while (!closed) {
        Instant started = clock.instant();
        Throwable failed = attempt();
        Instant now = clock.instant();
        if (failed == null) {
          failingSince = null;
          failures = 0;
          tooStale = null;
          pause(policy.schedule().next(first, started, now));
        } else if (!closed) {
          failingSince = failingSince == null ? now : failingSince;
          LOG.warn("Cannot refresh {}. Lookups keep its last version.", name, failed);
          // An attempt that fails late, such as a long load, must not run back to back.
          Instant retry = now.plus(backoff(failures++)).plus(Duration.between(started, now));
          Instant deadline = failingSince.plus(policy.maxStaleness());
          if (!retry.isBefore(deadline) && pause(deadline)) {
            tooStale = stale("The last failure: " + failed, failed);
          }
          pause(retry);
        }
      }
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  private void watch() {
    try {
      while (!closed) {
        Thread.sleep(CLOCK_CHECK_MILLIS);
        checkForHang();
      }
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  /** A large table takes long to load again, so a refresh also gets twice the longest so far. */
  private synchronized void checkForHang() {
    Duration patience =
        Collections.max(List.of(policy.maxStaleness(), LEAST_HANG)).plus(longest.multipliedBy(2));
    if (succeeded > 0
        && begun > ended
        && Duration.between(begunAt, clock.instant()).compareTo(patience) > 0) {
      tooStale = stale("The one that began at " + begunAt + " has not ended.", null);
    }
  }

  private IOException stale(String detail, @Nullable Throwable cause) {
    return new IOException(
        String.format(
            "Cannot look up in %s: no refresh has succeeded for %s, the limit of"
                + " 'weft.max-staleness'. %s",
            name, TimeUtils.formatWithHighestUnit(policy.maxStaleness()), detail),
        cause);
  }

  private @Nullable Throwable attempt() {
    synchronized (this) {
      begun++;
      begunAt = clock.instant();
    }
    Throwable failed = null;
    try {
      refresh.run();
    } catch (Throwable e) {
      failed = e;
    }
    synchronized (this) {
      ended = begun;
      if (failed == null) {
        succeeded = begun;
        longest = Collections.max(List.of(longest, Duration.between(begunAt, clock.instant())));
      }
      failure = failed;
      notifyAll();
    }
    return failed;
  }

  /** Waits until this time, and returns true, or until a refresh is wanted. */
  private synchronized boolean pause(Instant until) throws InterruptedException {
    while (clock.instant().isBefore(until)) {
      if (closed || wanted > begun) {
        return false;
      }

      long millis = Duration.between(clock.instant(), until).toMillis();
      TimeUnit.MILLISECONDS.timedWait(this, Math.min(CLOCK_CHECK_MILLIS, millis + 1));
    }
    return true;
  }

  @Override
  public void close() {
    closed = true;
    Workers.stop(threads);
  }
}
