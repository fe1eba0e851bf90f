package io.weft.lookup.cache;

import io.weft.core.feed.TableCopier;
import io.weft.core.feed.TableTooLarge;
import io.weft.core.port.Commit;
import io.weft.core.port.Delta;
import io.weft.core.row.Key;
import io.weft.core.store.Budget;
import io.weft.core.store.Workers;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rows on demand, from a store that can read a slice of its table whole. A slice's first keys are
 * read one by one into a {@link PartialCache}. If more follow, the slice is loaded into a row store
 * and follows the feed, until one that is in demand needs its room.
 *
 * <p>Keys and slices are all at one commit. They take the next one in turn, so lookups in slices
 * are held for that moment: none may see the old commit after another has seen the new.
 */
final class SlicedCache implements Tier {
  private static final Logger LOG = LoggerFactory.getLogger(SlicedCache.class);

  /** A slice gives way to another only after so long unused, so that two never take turns. */
  private static final long IDLE_MILLIS = 60_000;

  /** After a load has failed, the next waits this long, unless there is a slice to evict. */
  private static final long PAUSE_MILLIS = 600_000;

  /** Lookups wait for the load of a slice up to this size, and read keys during a longer one. */
  private static final double AWAITED_SIZE = 2;

  private final CacheSpec spec;
  private final TableCopier copier;
  private final Budget memory;
  private final PartialCache keys;
  private final LoadStats stats;
  private final Clock clock;
  private volatile HeldSlices held;
  private final AtomicLong earlierDiskReads = new AtomicLong();

  /** Held to load and to advance, so that a slice is loaded at the commit that is served. */
  private final ReentrantLock writing = new ReentrantLock(true);

  private long cutMillis;

  private final Object turning = new Object();
  private volatile boolean isTurning;

  // Guarded by this.
  private final Demand demand;
  private @Nullable Load load;
  private boolean closed;

  private volatile long pausedUntil;
  private volatile boolean hasIdleSlice;

  private record Load(Key slice, boolean awaited, Thread thread, CompletableFuture<Void> ended) {}

  /** Takes over {@code keys}. */
  SlicedCache(
      CacheSpec spec,
      TableCopier copier,
      Budget memory,
      PartialCache keys,
      LoadStats stats,
      Clock clock)
      throws IOException {
    this.spec = spec;
    this.copier = copier;
    this.memory = memory;
    this.keys = keys;
    this.stats = stats;
    this.clock = clock;
    this.demand = new Demand(!spec.reader().findsBy(spec.layout().keyColumns()));
    this.held = new HeldSlices(spec, copier, keys.commit());
    this.cutMillis = clock.millis();
    // Where a replica was wanted, the whole table has just been found too large.
    this.pausedUntil =
        spec.policy().mode().replicates() && held.cut.isWhole() ? cutMillis + PAUSE_MILLIS : 0;
  }

  @Override
  public @Nullable List<RowData> find(Key key, RowData values) throws IOException {
    List<RowData> rows = findInSlice(key, values);
    return rows == null ? keys.find(key, values) : rows;
  }

  private @Nullable List<RowData> findInSlice(Key key, RowData values) throws IOException {
    if (!isTurning) {
      return held.find(key, values);
    }
    synchronized (turning) {
      return held.find(key, values);
    }
  }

  @Override
  public CompletableFuture<List<RowData>> fetch(Probe probe) {
    return fetch(probe, true);
  }

  private CompletableFuture<List<RowData>> fetch(Probe probe, boolean mayWait) {
    RowData values = Objects.requireNonNull(probe.values());
    try {
      List<RowData> rows = findInSlice(probe.key(), values);
      if (rows != null) {
        return CompletableFuture.completedFuture(rows);
      }
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
    Load coming = mayWait ? loadFor(values) : null;
    return coming == null || !coming.awaited
        ? keys.fetch(probe)
        : coming.ended.thenCompose(ended -> fetch(probe, false));
  }

  /** The load of this key's slice, which starts now if it is due. One runs at a time. */
  private synchronized @Nullable Load loadFor(RowData values) {
    HeldSlices now = held;
    Key slice = now.sliceOf(values);
    if (load != null && load.thread.isAlive()) {
      return load.slice.equals(slice) ? load : null;
    }
    long millis = clock.millis();
    if (closed
        || (millis < pausedUntil && !hasIdleSlice)
        || !demand.calls(slice, () -> now.cut.sizeOf(values), millis)) {
      return null;
    }
    boolean awaited = now.cut.sizeOf(values) <= AWAITED_SIZE;
    CompletableFuture<Void> ended = new CompletableFuture<>();
    Thread thread = Workers.start("weft-load " + spec.feed().name(), () -> load(values, ended));
    load = new Load(slice.copy(), awaited, thread, ended);
    return load;
  }

  /** A failure leaves the lookups to read their keys, which reports a store's error. */
  private void load(RowData values, CompletableFuture<Void> ended) {
    try {
      writing.lockInterruptibly();
      try {
        loadOrPause(values);
      } finally {
        writing.unlock();
      }
    } catch (InterruptedException closing) {
      // The lookups that wait move on to the next tier.
    } finally {
      ended.complete(null);
    }
  }

  private void loadOrPause(RowData values) {
    long start = System.nanoTime();
    try {
      if (clock.millis() < pausedUntil) {
        evictIdle();
      }
      try {
        held.load(values, commit(), clock.millis());
      } catch (TableTooLarge e) {
        if (!evictIdle()) {
          throw e;
        }
        held.load(values, commit(), clock.millis());
      }
      pausedUntil = 0;
      stats.succeeded(start);
    } catch (TableTooLarge e) {
      LOG.warn("{} Until then some keys are read one by one, which is far slower.", e.getMessage());
      pausedUntil = clock.millis() + PAUSE_MILLIS;
    } catch (IOException | RuntimeException e) {
      if (!Thread.currentThread().isInterrupted()) {
        LOG.warn("Cannot load a slice of {}. Reading its keys.", spec.feed().name(), e);
        stats.failed();
        pausedUntil = clock.millis() + IDLE_MILLIS;
      }
    }
  }

  private boolean evictIdle() {
    int before = held.count();
    long now = clock.millis();
    var _ = held.noteUse(now);
    held.evict(now - IDLE_MILLIS);
    hasIdleSlice = false;
    return held.count() < before;
  }

  @Override
  public Commit commit() {
    return keys.commit();
  }

  @Override
  public boolean advance(Delta delta) throws IOException {
    try {
      writing.lockInterruptibly();
    } catch (InterruptedException e) {
      throw Workers.interrupted();
    }
    try {
      long now = clock.millis();
      hasIdleSlice = held.noteUse(now) <= now - IDLE_MILLIS;
      if (delta instanceof Delta.Unchanged) {
        return keys.advance(delta);
      }
      // While no slice would be lost, the cut keeps up with the table's size.
      boolean cuts =
          delta instanceof Delta.Reset || (held.count() == 0 && now - cutMillis > IDLE_MILLIS);
      HeldSlices next = cuts ? new HeldSlices(spec, copier, delta.commit()) : held;
      next.stage(delta, memory);
      keys.advance(delta, showKeys -> turn(showKeys, next));
      cutMillis = cuts ? now : cutMillis;
      pausedUntil = delta instanceof Delta.Reset ? 0 : pausedUntil;
      return true;
    } finally {
      writing.unlock();
    }
  }

  private void turn(Runnable showKeys, HeldSlices next) {
    HeldSlices old = held;
    synchronized (turning) {
      isTurning = true;
      showKeys.run();
      next.show();
      held = next;
      isTurning = false;
    }
    if (old != next) {
      old.close();
      earlierDiskReads.addAndGet(old.diskReads());
    }
  }

  @Override
  public long rows() {
    return keys.rows() + held.rows();
  }

  @Override
  public long diskReads() {
    return earlierDiskReads.get() + held.diskReads();
  }

  @Override
  public void close() {
    Load last;
    synchronized (this) {
      closed = true;
      last = load;
    }
    if (last != null) {
      Workers.stop(List.of(last.thread));
    }
    keys.close();
    held.close();
  }
}
