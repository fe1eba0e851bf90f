package io.weft.lookup.cache;

import io.weft.core.feed.Shard;
import io.weft.core.feed.Sharding;
import io.weft.core.feed.TableCopier;
import io.weft.core.feed.TableTooLarge;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One shard of one table, as a TaskManager's subtasks share it. Lookups go to the current {@link
 * Tier} and never wait for the refresh thread, which advances that tier, or builds another beside
 * it and swaps.
 */
public final class Cache {
  private static final Logger LOG = LoggerFactory.getLogger(Cache.class);

  private final CacheSpec spec;
  private final Shard shard;
  private final Room room;
  private final Clock clock;
  private final LoadStats stats = new LoadStats();
  private final Refresher refresher;
  private final Currency currency;
  private volatile @Nullable Tier tier;
  private final AtomicLong earlierDiskReads = new AtomicLong();
  private volatile boolean closed;

  /** The refresh thread's own. */
  private TableFeed.@Nullable Cursor cursor;

  private boolean crowdedOut;

  /**
   * @param room has budgets of this cache's own
   */
  Cache(CacheSpec spec, Shard shard, Room room, Clock clock) {
    this.spec = spec;
    this.shard = shard;
    this.room = room;
    this.clock = clock;
    this.refresher = new Refresher(spec.feed().name(), spec.policy(), clock, this::refresh);
    this.currency = new Currency(clock, refresher::hurry);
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
            : rows.exceptionallyCompose(
                failure ->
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
    } catch (IOException | RuntimeException e) {
      stats.failed();
      IOUtils.closeQuietly(cursor);
      cursor = null;
      refresher.staleness().ifPresent(currency::fail);
      throw e;
    }
  }

  /** Brings the cache to the store's commit, and returns whether that took any reading. */
  private boolean catchUp(@Nullable Tier current, TableFeed.Cursor cursor) throws IOException {
    Commit served = current == null ? null : current.commit();
    if (current == null || served == null) {
      build(cursor, false);
      return true;
    }
    Delta delta = cursor.changes(served);
    boolean changed = !(delta instanceof Delta.Unchanged);
    if (changed) {
      currency.changing();
    }
    if (!current.advance(delta)) {
      build(cursor, false);
      return true;
    }
    if (mayMoveUp(current) || (current instanceof Replica replica && replica.becameWorn())) {
      LOG.info("Loading {} again, into less space or a faster place.", spec.feed().name());
      build(cursor, true);
      return true;
    }
    return changed;
  }

  /**
   * Whether a faster tier may fit now. A table can have missed one only because its old version, or
   * another table's load, held the room at the time.
   */
  private boolean mayMoveUp(Tier current) {
    return crowdedOut && (!(current instanceof Replica replica) || replica.wouldFitInMemory());
  }

  /**
   * Builds a tier beside the current one, and swaps.
   *
   * @param optional whether the current one is up to date, and can stay if there is no room
   */
  private void build(TableFeed.Cursor cursor, boolean optional) throws IOException {
    currency.changing();
    crowdedOut = false;
    if (!spec.policy().mode().replicates()) {
      serveOnDemand(cursor);
      return;
    }
    try {
      Replica replica = new Replica(spec, copier(), room.memory(), cursor.snapshot());
      stats.loadedSnapshot();
      swap(replica);
      crowdedOut = !optional && replica.isSpilled();
      if (!mayMoveUp(replica)) {
        replica.useSpareMemory();
      }
    } catch (TableTooLarge e) {
      if (optional) {
        LOG.info("{} stays as it is. {}", spec.feed().name(), e.getMessage());
        return;
      }
      if (spec.policy().mode() != CacheMode.AUTO
          || !spec.reader().findsBy(spec.layout().keyColumns())) {
        throw e;
      }
      LOG.warn("{} Until then its rows are read on demand, which is far slower.", e.getMessage());
      crowdedOut = tier instanceof Replica;
      serveOnDemand(cursor);
    }
    if (mayMoveUp(tier())) {
      refresher.hurry();
    }
  }

  private void serveOnDemand(TableFeed.Cursor cursor) throws IOException {
    if (tier != null && !isReplica()) {
      return;
    }
    PartialCache keys =
        new PartialCache(spec, cursor.latest(), refresher::hurry, room.memory(), stats, clock);
    try {
      swap(
          spec.loadsSlices()
              ? new SlicedCache(spec, copier(), room.memory(), keys, stats, clock)
              : keys);
    } catch (IOException | RuntimeException e) {
      keys.close();
      throw e;
    }
  }

  private TableCopier copier() {
    return new TableCopier(spec.feed(), spec.layout(), shard, room);
  }

  private void swap(Tier next) {
    Tier old = tier;
    tier = next;
    if (old != null) {
      earlierDiskReads.addAndGet(old.diskReads());
      old.close();
    }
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
