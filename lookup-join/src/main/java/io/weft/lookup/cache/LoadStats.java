package io.weft.lookup.cache;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Counts a cache's reads of the store: snapshots, changes and batches of keys. Thread-safe. */
public final class LoadStats {
  private final AtomicLong loads = new AtomicLong();
  private final AtomicLong failures = new AtomicLong();
  private final AtomicLong snapshots = new AtomicLong();
  private volatile long latestMillis;

  void succeeded(long startNanos) {
    latestMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
    loads.incrementAndGet();
  }

  void failed() {
    failures.incrementAndGet();
  }

  void loadedSnapshot() {
    snapshots.incrementAndGet();
  }

  public long loads() {
    return loads.get();
  }

  public long failures() {
    return failures.get();
  }

  /** How many of the loads read the whole table. */
  public long snapshots() {
    return snapshots.get();
  }

  public long latestMillis() {
    return latestMillis;
  }
}
