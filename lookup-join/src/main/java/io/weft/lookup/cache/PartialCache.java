package io.weft.lookup.cache;

import com.github.benmanes.caffeine.cache.AsyncLoadingCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import io.weft.core.port.Commit;
import io.weft.core.port.Delta;
import io.weft.core.row.Key;
import io.weft.core.store.Budget;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Answers read on demand and kept by Caffeine, which also lets concurrent misses share a read.
 *
 * <p>With a change feed, every answer is read at the commit that the cache serves, and notes it. To
 * advance, the cache first publishes the new commit together with what it outdates, and only then
 * sweeps. An answer from before the published commit counts only if the one step since has left it
 * alone, and the sweep carries the survivors forward. So the whole commit shows at once, and a read
 * that overlaps a change is not kept.
 */
final class PartialCache implements Tier {
  /** Caffeine's node and map entry, the future, the probe and the arrays' headers. */
  private static final int ENTRY_OVERHEAD = 440;

  /**
   * With no feed to end it, a miss is kept only this long, so that Flink's retry hint finds the
   * row.
   */
  private static final long MISS_MILLIS = 100;

  private static final long FIRST_BYTES = 64 << 10;

  /** Under a limit on rows, an entry weighs at least this, so that one bound serves for both. */
  private static final int ROW_WEIGHT = 1024;

  private final CacheSpec spec;
  private final Retention retention;
  private final Clock clock;
  private final Budget memory;
  private final StoreReads reads;
  private final AsyncLoadingCache<Probe, Entry> cache;
  private final Policy.Eviction<Probe, Entry> eviction;
  private final long mostBytes;
  private long capacity;
  private long loadedSinceCheck;
  private volatile Epoch epoch;

  /**
   * @param outdated what differs from the epoch before
   */
  private record Epoch(long number, Commit commit, Outdated outdated) {
    boolean accepts(Key key, Entry entry) {
      long known = entry.epoch;
      return known >= number || (known == number - 1 && !outdated.includes(key, entry.answer));
    }
  }

  private static final class Entry {
    final Answer answer;
    final long readMillis;

    /** The latest epoch in which the answer is known to be right. */
    volatile long epoch;

    Entry(Answer answer, long epoch, long readMillis) {
      this.readMillis = readMillis;
      this.answer = answer;
      this.epoch = epoch;
    }
  }

  PartialCache(
      CacheSpec spec, Commit commit, Runnable hurry, Budget budget, LoadStats stats, Clock clock) {
    this.spec = spec;
    this.clock = clock;
    this.retention = spec.policy().retention();
    this.memory = budget.account();
    this.epoch = new Epoch(0, commit, Outdated.EVERYTHING);
    Long maxRows = retention.maxRows();
    this.mostBytes = maxRows == null ? Long.MAX_VALUE : Math.min(maxRows, 1L << 40) * ROW_WEIGHT;
    this.capacity = Math.min(FIRST_BYTES, mostBytes);
    memory.reserve(capacity);
    Caffeine<Probe, Entry> builder =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .ticker(() -> TimeUnit.MILLISECONDS.toNanos(clock.millis()))
            .maximumWeight(capacity)
            .weigher(this::weigh);
    Duration afterWrite = retention.expireAfterWrite();
    if (afterWrite != null) {
      builder
          .expireAfterWrite(afterWrite)
          .refreshAfterWrite(afterWrite.minus(afterWrite.dividedBy(4)));
    }
    if (retention.expireAfterAccess() != null) {
      builder.expireAfterAccess(retention.expireAfterAccess());
    }
    this.reads = new StoreReads(spec, this::commit, hurry, stats);
    this.cache = builder.buildAsync((probe, executor) -> load(probe));
    this.eviction = cache.synchronous().policy().eviction().orElseThrow();
  }

  @Override
  public @Nullable List<RowData> find(Key key) {
    // Caffeine refreshes an entry with the probe that it stored, not with this one.
    CompletableFuture<Entry> found = cache.getIfPresent(new Probe(key, null));
    Entry entry = found == null || found.isCompletedExceptionally() ? null : found.getNow(null);
    return entry != null && isKept(entry) && epoch.accepts(key, entry) ? rowsOf(entry) : null;
  }

  @Override
  public CompletableFuture<List<RowData>> fetch(Probe probe) {
    return fetch(probe, epoch);
  }

  private CompletableFuture<List<RowData>> fetch(Probe probe, Epoch asked) {
    CompletableFuture<Entry> shared = cache.get(probe);
    boolean atHand = shared.isDone();
    return shared.thenCompose(
        entry -> {
          // A miss that was at hand is an earlier lookup's, and may have had its time.
          boolean accepted =
              asked.accepts(probe.key(), entry)
                  && (!atHand || isKept(entry) || !retention.cacheMisses());
          if (!accepted || !isKept(entry)) {
            cache.asMap().remove(probe, shared);
          }
          return accepted ? CompletableFuture.completedFuture(rowsOf(entry)) : fetch(probe, asked);
        });
  }

  private CompletableFuture<Entry> load(Probe probe) {
    long before = epoch.number;
    // Not thenApply: it would wrap a cancellation, which Caffeine would then log as a failure.
    CompletableFuture<Entry> loaded = new CompletableFuture<>();
    var unused =
        reads
            .read(probe)
            .whenComplete(
                (answer, failure) -> {
                  if (failure != null) {
                    loaded.completeExceptionally(failure);
                    return;
                  }
                  Entry entry = new Entry(answer, before, clock.millis());
                  makeRoom(weigh(probe, entry));
                  loaded.complete(entry);
                });
    return loaded;
  }

  private boolean isKept(Entry entry) {
    return entry.answer.count() > 0
        || (retention.cacheMisses()
            && (spec.feed().followsChanges() || clock.millis() - entry.readMillis < MISS_MILLIS));
  }

  private List<RowData> rowsOf(Entry entry) {
    return entry.answer.rows(spec.layout().arity());
  }

  private int weigh(Probe probe, Entry entry) {
    long bytes = ENTRY_OVERHEAD + 3L * Long.BYTES * probe.key().length() + entry.answer.bytes();
    return (int) Math.max(retention.maxRows() == null ? 0 : ROW_WEIGHT, bytes);
  }

  /** The cache takes its budget as it fills, and leaves a third of what is free to others. */
  private synchronized void makeRoom(int weight) {
    loadedSinceCheck += weight;
    if (loadedSinceCheck < capacity / 8) {
      return;
    }
    loadedSinceCheck = 0;
    long wanted = Math.min(mostBytes, 2 * (eviction.weightedSize().orElse(0) + weight));
    long allowed = (capacity + memory.freeForResident()) * 2 / 3;
    capacity += memory.reserveShare(1, 0, Math.min(wanted, allowed) - capacity);
    eviction.setMaximum(capacity);
  }

  @Override
  public Commit commit() {
    return epoch.commit;
  }

  @Override
  public boolean advance(Delta delta) throws IOException {
    Epoch old = epoch;
    if (delta instanceof Delta.Unchanged) {
      epoch = new Epoch(old.number, delta.commit(), old.outdated);
      return true;
    }
    try (Budget scratch = memory.account()) {
      long bytes = scratch.reserveShare(2, 0, 64 << 20);
      Outdated outdated =
          Outdated.by(delta, spec.layout(), (int) (bytes / Outdated.BYTES_PER_CHANGE));
      Epoch next = new Epoch(old.number + 1, delta.commit(), outdated);
      epoch = next;
      cache.asMap().forEach((probe, found) -> carryOver(probe, found, next));
      epoch = new Epoch(next.number, next.commit, Outdated.EVERYTHING);
    }
    return true;
  }

  private void carryOver(Probe probe, CompletableFuture<Entry> found, Epoch next) {
    Entry entry = found.isCompletedExceptionally() ? null : found.getNow(null);
    if (entry != null && next.accepts(probe.key(), entry)) {
      entry.epoch = next.number;
    } else {
      cache.asMap().remove(probe, found);
    }
  }

  /** Keys, as in Flink's own partial cache. */
  @Override
  public long rows() {
    return cache.synchronous().estimatedSize();
  }

  @Override
  public long diskReads() {
    return 0;
  }

  @Override
  public void close() {
    reads.close();
    cache.synchronous().invalidateAll();
    memory.close();
  }
}
