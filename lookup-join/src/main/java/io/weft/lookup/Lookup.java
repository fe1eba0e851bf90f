package io.weft.lookup;

import io.weft.core.feed.Shard;
import io.weft.core.feed.Sharding;
import io.weft.core.port.Commit;
import io.weft.core.row.Key;
import io.weft.core.row.KeyFormat;
import io.weft.core.row.RowEncoder;
import io.weft.core.store.Finds;
import io.weft.core.store.Host;
import io.weft.core.store.StoreLayout;
import io.weft.core.store.Workers;
import io.weft.lookup.cache.Cache;
import io.weft.lookup.cache.Caches;
import io.weft.lookup.cache.Probe;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.SimpleCounter;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.jspecify.annotations.Nullable;

/**
 * One subtask's lookups, behind every entry point. Used by one thread at a time.
 *
 * <p>A probe is a row of the join columns' values. The rows returned stay valid, and must not be
 * changed.
 */
public final class Lookup implements AutoCloseable {
  final Counter hits = new SimpleCounter();
  final Counter misses = new SimpleCounter();
  final Cache cache;

  private final LookupSpec spec;
  private final Host host;
  private final boolean latest;
  private final Shard shard;
  private final Sharding.Dealer dealer;
  private final KeyFormat keyOfProbe;
  private final RowEncoder keyValues;
  private final ProjectedRowData keyView;
  private final @Nullable ExtraColumns extras;
  private final Key key = new Key();
  private final Finds finds = new Finds();
  private final Map<Integer, Caches.Lease> leases = new HashMap<>();

  /** Opens the lookup, which waits for its cache to hold the store's current commit. */
  public Lookup(LookupSpec spec, Shard subtask, Host host) throws IOException {
    StoreLayout layout = spec.cache().layout();
    List<Integer> joinColumns = spec.joinColumns();
    List<Integer> inProbe = layout.keyColumns().stream().map(joinColumns::indexOf).toList();

    this.spec = spec;
    this.host = host;
    this.latest = spec.cache().policy().timing().latest();
    this.shard = spec.shuffled() && spec.isLocal() ? subtask : Shard.WHOLE;
    this.dealer = new Sharding(spec.cache().feed(), layout).newDealer(joinColumns);
    this.keyOfProbe = layout.joinKey().at(inProbe);
    this.keyView = ProjectedRowData.from(inProbe.stream().mapToInt(Integer::intValue).toArray());
    this.keyValues = new RowEncoder(spec.probeType(), inProbe);
    this.extras =
        joinColumns.size() > inProbe.size() ? new ExtraColumns(layout, joinColumns) : null;
    this.cache = cacheOf(shard.index());
  }

  /** Opens the lookup in a task, and registers its metrics. */
  public static Lookup open(LookupSpec spec, RuntimeContext context) throws IOException {
    Lookup lookup = openUnmetered(spec, context);
    CacheMetrics.register(lookup, context.getMetricGroup());
    return lookup;
  }

  static Lookup openUnmetered(LookupSpec spec, RuntimeContext context) throws IOException {
    TaskInfo task = context.getTaskInfo();
    Shard subtask = new Shard(task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks());
    return new Lookup(spec, subtask, FlinkInternals.hostOf(context));
  }

  /** The probe's matches, waiting for the store if it must be asked. */
  public List<RowData> find(RowData probe) throws IOException {
    if (latest) {
      await(refreshed());
    }
    List<RowData> rows = findLocal(probe);
    return rows == null ? await(fetch(probe)) : rows;
  }

  /** Completes when every cache that this subtask uses has all that was committed before. */
  CompletableFuture<Void> refreshed() {
    return leases.size() == 1
        ? cache.refreshed()
        : CompletableFuture.allOf(
            caches().map(Cache::refreshed).toArray(CompletableFuture<?>[]::new));
  }

  /** The oldest commit that they serve, or null if each lookup sees the store's latest. */
  @Nullable Commit commit() {
    return leases.size() == 1
        ? cache.commit()
        : caches()
            .flatMap(each -> Stream.ofNullable(each.commit()))
            .min(Comparator.comparingLong(Commit::id))
            .orElse(null);
  }

  /** Whether this is sure to have every commit that the other's rows have come from. */
  boolean covers(Lookup other) {
    return leases.size() == 1
        && other.leases.size() == 1
        && cache.isReplica()
        && other.cache.isReplica()
        && cache.currency().covers(other.cache.currency());
  }

  private Stream<Cache> caches() {
    return leases.values().stream().map(Caches.Lease::cache);
  }

  /** Whether it pays to {@link #search} for several probes before asking for each one's matches. */
  public boolean gainsFromBatches() {
    return !latest && cache.gainsFromBatches();
  }

  /** Looks for the first {@code count} probes together. Ask for what was {@link #found} next. */
  public void search(RowData[] probes, int count) throws IOException {
    finds.reset(count);
    for (int at = 0; at < count; at++) {
      if (!keyOfProbe.encode(probes[at], finds.key(at))) {
        // No row has an empty key.
        finds.key(at).clear();
      }
    }
    cache.findAll(finds);
  }

  /** The matches of the probe at this place in the last search. */
  public List<RowData> found(int at, RowData probe) throws IOException {
    List<RowData> rows = finds.take(at);
    // A miss may be another shard's key. Any other is final: a second look could see a later commit
    // than the probes after it have.
    boolean elsewhere =
        rows != null
            && rows.isEmpty()
            && shard.count() > 1
            && finds.key(at).length() > 0
            && dealer.shardOf(probe, shard.count()) != shard.index();
    return rows == null || elsewhere ? find(probe) : hit(probe, rows);
  }

  private static <T> T await(CompletableFuture<T> answer) throws IOException {
    try {
      return answer.get();
    } catch (InterruptedException e) {
      throw Workers.interrupted();
    } catch (ExecutionException e) {
      throw new IOException((e.getCause() == null ? e : e.getCause()).getMessage(), e.getCause());
    }
  }

  /** The probe's matches. The probe may be reused once this returns. */
  CompletableFuture<List<RowData>> findAsync(RowData probe) throws IOException {
    List<RowData> rows = findLocal(probe);
    return rows == null ? fetch(probe) : CompletableFuture.completedFuture(rows);
  }

  /** The same, with every failure in the future. */
  CompletableFuture<List<RowData>> findLater(RowData probe) {
    try {
      return findAsync(probe);
    } catch (IOException | RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private @Nullable List<RowData> findLocal(RowData probe) throws IOException {
    if (!keyOfProbe.encode(probe, key)) {
      return Collections.emptyList();
    }
    List<RowData> rows = cache.find(key, keyView.replaceRow(probe));
    if (shard.count() > 1 && (rows == null || rows.isEmpty())) {
      Cache owner = ownerOf(probe);
      rows = owner == cache ? rows : owner.find(key, keyView);
    }
    return rows == null ? null : hit(probe, rows);
  }

  private List<RowData> hit(RowData probe, List<RowData> rows) {
    hits.inc();
    return extras == null ? rows : extras.matching(probe, rows);
  }

  /** Fetches the key that {@link #findLocal} has just encoded. */
  private CompletableFuture<List<RowData>> fetch(RowData probe) throws IOException {
    misses.inc();
    CompletableFuture<List<RowData>> rows =
        ownerOf(probe).fetch(new Probe(key.copy(), keyValues.encode(probe).copy()));
    return extras == null ? rows : rows.thenApply(extras.matchingLater(probe));
  }

  /**
   * Flink does not promise that a subtask gets only its own shard's probes: the adaptive batch
   * scheduler, for one, deals them its own way. Such a probe's shard is then loaded here too.
   */
  private Cache ownerOf(RowData probe) throws IOException {
    int index = shard.count() == 1 ? 0 : dealer.shardOf(probe, shard.count());
    return index == shard.index() ? cache : cacheOf(index);
  }

  private Cache cacheOf(int index) throws IOException {
    Caches.Lease lease = leases.get(index);
    if (lease == null) {
      try {
        lease =
            Caches.attach(
                spec.cache(), spec.shipped().fingerprint(), new Shard(index, shard.count()), host);
      } catch (InterruptedException e) {
        throw Workers.interrupted();
      }
      leases.put(index, lease);
    }
    return lease.cache();
  }

  @Override
  public void close() {
    leases.values().forEach(Caches.Lease::close);
  }
}
