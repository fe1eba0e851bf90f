package io.weft.lookup.cache;

import io.weft.core.feed.Shard;
import io.weft.core.feed.Sharding;
import io.weft.core.port.Buckets;
import io.weft.core.port.Commit;
import io.weft.core.port.Delta;
import io.weft.core.port.TableFeed;
import io.weft.core.row.Key;
import io.weft.core.store.Finds;
import io.weft.core.store.Room;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * One shard of one table, as a TaskManager's subtasks share it. Lookups go to the current {@link
 * Tier} and never wait for the refresh thread, which advances that tier, or builds another beside
 * it and swaps.
 */
public final class Cache {

  private final CacheSpec spec;
  private final Shard shard;
  private final Room room;

  private final LoadStats stats = new LoadStats();
  private final Refresher refresher;
  private final Currency currency;
  private final Placement placement;
  private volatile @Nullable Tier tier;
  private final AtomicLong earlierDiskReads = new AtomicLong();
  private volatile boolean closed;

  /** The refresh thread's own. */
  private TableFeed.@Nullable Cursor cursor;

  /**
   * @param room has budgets of this cache's own
   */
  Cache(CacheSpec spec, Shard shard, Room room, Clock clock) {
    this.spec = spec;
    this.shard = shard;
    this.room = room;

    this.refresher = new Refresher(spec.feed().name(), spec.policy(), clock, this::refresh);
    this.currency = new Currency(clock, refresher::hurry);
    this.placement = new Placement(spec, shard, room, refresher::hurry, stats, clock);
    refresher.start();
  }

  /** Waits until the cache has all that was committed before this call. */
  void awaitCurrent() throws IOException, InterruptedException {
    refresher.awaitCurrent(!spec.feed().followsChanges());
  }

  /** The same without blocking. It fails once the cache is too stale to answer. */
  public CompletableFuture<Void> refreshed() {
    return spec.policy().mode() == CacheMode.NONE
        ? CompletableFuture.completedFuture(null)
        : currency.refreshed();
  }

  /** Why lookups fail, while refreshes have been failing for too long. */
  public Optional<IOException> staleness() {
    return refresher.staleness();
  }

  public Currency currency() {
    return currency;
  }

  /** Whether every answer is local now. */
  public boolean isReplica() {
    return tier() instanceof Replica;
  }

  /** The rows of a key, which has these values, or null if they must be {@link #fetch fetched}. */
  public @Nullable List<RowData> find(Key key, RowData values) throws IOException {
    refresher.checkFresh();
    return tier().find(key, values);
  }

  public boolean gainsFromBatches() {
    return tier().gainsFromBatches();
  }

  /** Answers those of the keys that are quicker to find together. */
  public void findAll(Finds finds) throws IOException {
    refresher.checkFresh();
    tier().findAll(finds);
  }

  /** The key's rows, from wherever they are. A store's error fails the future. */
  public CompletableFuture<List<RowData>> fetch(Probe probe) {
    while (!closed) {
      Tier asked = tier();
      CompletableFuture<List<RowData>> rows = asked.fetch(probe);
      if (rows != null) {
        return rows.isDone() && !rows.isCompletedExceptionally()
            ? rows
            : rows.exceptionallyCompose(failure ->
                ExceptionUtils.stripCompletionException(failure) instanceof StoreReads.Closed
                    ? fetch(probe)
                    : CompletableFuture.failedFuture(failure));
      }
      try {
        List<RowData> local = asked.find(probe.key(), Objects.requireNonNull(probe.values()));
        if (local != null) {
          return CompletableFuture.completedFuture(local);
        }
      } catch (IOException e) {
        return CompletableFuture.failedFuture(e);
      }
    }
    return CompletableFuture.failedFuture(new StoreReads.Closed());
  }

  private Tier tier() {
    return Objects.requireNonNull(tier, "The cache has not been loaded.");
  }

  private void refresh() throws IOException {
    Tier current = tier;
    if (spec.policy().mode() == CacheMode.NONE) {
      if (current == null) {
        // Opening the feed finds a missing table or column before the first probe.
        spec.feed().open(Buckets.Range.ALL).close();
        tier = new Uncached(spec, stats);
      }
      return;
    }
    long start = System.nanoTime();
    currency.begin();
    try {
      if (cursor == null) {
        cursor = spec.feed().open(new Sharding(spec.feed(), spec.layout()).bucketsOf(shard));
      }
      if (catchUp(current, cursor)) {
        stats.succeeded(start);
      }
      currency.succeeded(Objects.requireNonNull(commit()), cursor.watermark());
    } catch (IOException | RuntimeException | Error e) {
      stats.failed();
      IOUtils.closeQuietly(cursor);
      cursor = null;
      staleness().ifPresent(currency::fail);
      throw e;
    }
  }

  /** Brings the cache to the store's commit, and returns whether that took any reading. */
  private boolean catchUp(@Nullable Tier current, TableFeed.Cursor cursor) throws IOException {
    if (current == null) {
      swap(placement.build(cursor, false));
      return true;
    }
    Delta delta = cursor.changes(Objects.requireNonNull(current.commit()));
    boolean changed = !(delta instanceof Delta.Unchanged);
    if (changed) {
      currency.changing();
    }
    if (!current.advance(delta)) {
      swap(placement.build(cursor, true));
      return true;
    }
    if (!placement.mayImprove(current)) {
      return changed;
    }
    Tier better = placement.improve(cursor);
    if (better != null) {
      swap(better);
    }
    return true;
  }

  private void swap(Tier next) {
    Tier old = tier;
    currency.changing();
    tier = next;
    if (old != null) {
      earlierDiskReads.addAndGet(old.diskReads());
      old.close();
    }
    placement.settle(next);
  }

  public LoadStats stats() {
    return stats;
  }

  /** The commit that lookups see, or null if each sees the store's latest. */
  public @Nullable Commit commit() {
    return tier().commit();
  }

  public long rows() {
    return tier().rows();
  }

  public long memoryBytes() {
    return room.memory().used();
  }

  public long diskBytes() {
    return room.disk().used();
  }

  public long diskReads() {
    return earlierDiskReads.get() + tier().diskReads();
  }

  void close() {
    closed = true;
    refresher.close();
    IOUtils.closeAllQuietly(tier, cursor, room.memory(), room.disk());
  }
}
