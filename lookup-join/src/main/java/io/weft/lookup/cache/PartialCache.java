package io.weft.lookup.cache;

import com.github.benmanes.caffeine.cache.AsyncLoadingCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import com.github.benmanes.caffeine.cache.RemovalCause;
import io.weft.core.port.Commit;
import io.weft.core.port.Delta;
import io.weft.core.row.Key;
import io.weft.core.store.Budget;
import io.weft.lookup.cache.Shortcuts.Entry;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Answers read on demand and kept by Caffeine, which also lets concurrent misses share a read. Most
 * hits take {@link Shortcuts} past it.
 *
 * <p>With a change feed, every answer is read at the commit that the cache serves, and notes it. To
 * advance, the cache first publishes the new commit together with what it outdates, and only then
 * sweeps. An answer from before the published commit counts only if the one step since has left it
 * alone, and the sweep carries the survivors forward. So the whole commit shows at once, and a read
 * that overlaps a change is not kept.
 */
final class PartialCache implements Tier {
  /** Caffeine's node and map entry, the future, the probe, shortcuts and array headers. */
  private static final int ENTRY_OVERHEAD = 480;

  /** While Caffeine evicts, it is told of one hit in this many, to know what to keep. */
  private static final int HITS_PER_SAMPLE = 4;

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
  private final Shortcuts shortcuts = new Shortcuts();
  private final boolean expires;
  private volatile boolean evicts;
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
    this.expires = retention.expireAfterWrite() != null || retention.expireAfterAccess() != null;
    memory.reserve(capacity);
    shortcuts.expect(capacity / ENTRY_OVERHEAD);
    Caffeine<Probe, Entry> builder =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .ticker(() -> TimeUnit.MILLISECONDS.toNanos(clock.millis()))
            .maximumWeight(capacity)
            .weigher(this::weigh)
            .removalListener(this::removed);
    Duration afterWrite = retention.expireAfterWrite();
    if (afterWrite != null) {
      builder.expireAfterWrite(afterWrite).refreshAfterWrite(refreshAge(afterWrite));
    }
    if (retention.expireAfterAccess() != null) {
      builder.expireAfterAccess(retention.expireAfterAccess());
    }
    this.reads = new StoreReads(spec, this::commit, hurry, stats);
    this.cache = builder.buildAsync((probe, executor) -> load(probe));
    this.eviction = cache.synchronous().policy().eviction().orElseThrow();
  }

  private static Duration refreshAge(Duration afterWrite) {
    return afterWrite.minus(afterWrite.dividedBy(4));
  }

  private void removed(@Nullable Probe probe, @Nullable Entry entry, RemovalCause cause) {
    if (entry != null) {
      shortcuts.remove(entry);
    }
    if (cause == RemovalCause.SIZE) {
      evicts = true;
    }
  }

  @Override
  public @Nullable List<RowData> find(Key key, RowData values) {
    Entry entry = shortcuts.get(key);
    if (entry == null
        || (expires && clock.millis() >= entry.dueMillis)
        || (evicts && ThreadLocalRandom.current().nextInt(HITS_PER_SAMPLE) == 0)) {
      entry = findInCaffeine(key);
    }
    return entry != null && isKept(entry) && epoch.accepts(key, entry) ? rowsOf(entry) : null;
  }

  private @Nullable Entry findInCaffeine(Key key) {
    // Caffeine refreshes an entry with the probe that it stored, not with this one.
    CompletableFuture<Entry> found = cache.getIfPresent(new Probe(key, null));
    Entry entry = found == null || found.isCompletedExceptionally() ? null : found.getNow(null);
    if (entry != null) {
      addShortcut(entry);
    }
    return entry;
  }

  /** For an entry that Caffeine has just seen an access of. */
  private void addShortcut(Entry entry) {
    Duration afterWrite = retention.expireAfterWrite();
    Duration afterAccess = retention.expireAfterAccess();
    entry.dueMillis =
        Math.min(
            afterWrite == null
                ? Long.MAX_VALUE
                : entry.readMillis + refreshAge(afterWrite).toMillis(),
            afterAccess == null ? Long.MAX_VALUE : clock.millis() + afterAccess.toMillis() / 64);
    shortcuts.add(entry);
  }

  @Override
  public CompletableFuture<List<RowData>> fetch(Probe probe) {
    return fetch(probe, epoch);
  }

  private CompletableFuture<List<RowData>> fetch(Probe probe, Epoch asked) {
    CompletableFuture<Entry> shared = cache.get(probe);
    boolean atHand = shared.isDone();
    return shared.thenCompose(entry -> {
      // A miss that was at hand is an earlier lookup's, and may have had its time.
      boolean accepted =
          asked.accepts(probe.key(), entry)
              && (!atHand || isKept(entry) || !retention.cacheMisses());
      if (!accepted || !isKept(entry)) {
        cache.asMap().remove(probe, shared);
      } else {
        addShortcut(entry);
      }
      return accepted ? CompletableFuture.completedFuture(rowsOf(entry)) : fetch(probe, asked);
    });
  }

  private CompletableFuture<Entry> load(Probe probe) {
    long before = epoch.number;
    // Not thenApply: it would wrap a cancellation, which Caffeine would then log as a failure.
    CompletableFuture<Entry> loaded = new CompletableFuture<>();
    var _ =
        reads
            .read(probe)
            .whenComplete((answer, failure) -> {
              if (failure != null) {
                loaded.completeExceptionally(failure);
                return;
              }
              Entry entry = new Entry(probe.key(), answer, before, clock.millis());
              makeRoom(weigh(probe, entry));
              loaded.complete(entry);
            });
    return loaded;
  }

  private boolean isKept(Entry entry) {
    return !entry.answer.isEmpty()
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
    long gained = memory.reserveShare(1, 0, Math.min(wanted, allowed) - capacity);
    if (gained > 0) {
      capacity += gained;
      evicts = false;
    }
    shortcuts.expect(capacity / ENTRY_OVERHEAD);
    eviction.setMaximum(capacity);
  }

  @Override
  public Commit commit() {
    return epoch.commit;
  }

  @Override
  public boolean advance(Delta delta) throws IOException {
    advance(delta, Runnable::run);
    return true;
  }

  /** Advances, and has {@code turn} run the step that shows the changes. */
  void advance(Delta delta, Consumer<Runnable> turn) throws IOException {
    Epoch old = epoch;
    if (delta instanceof Delta.Unchanged) {
      epoch = new Epoch(old.number, delta.commit(), old.outdated);
      return;
    }
    try (Budget scratch = memory.account()) {
      long bytes = scratch.reserveShare(2, 0, 64 << 20);
      Outdated outdated =
          Outdated.by(delta, spec.layout(), (int) (bytes / Outdated.BYTES_PER_CHANGE));
      Epoch next = new Epoch(old.number + 1, delta.commit(), outdated);
      turn.accept(() -> epoch = next);
      cache.asMap().forEach((probe, found) -> carryOver(probe, found, next));
      epoch = new Epoch(next.number, next.commit, Outdated.EVERYTHING);
    }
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
