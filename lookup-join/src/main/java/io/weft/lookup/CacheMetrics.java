package io.weft.lookup;

import io.weft.core.port.Commit;
import io.weft.lookup.cache.Cache;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.metrics.MetricNames;

/**
 * Flink's standard cache metrics, and Weft's own beside them. Hits and misses are a subtask's; the
 * rest describe the cache, and read the same in all subtasks that share it.
 */
final class CacheMetrics {
  private CacheMetrics() {}

  static void register(Lookup lookup, MetricGroup operator) {
    MetricGroup group = operator.addGroup("cache");
    Cache cache = lookup.cache;
    group.counter(MetricNames.HIT_COUNT, lookup.hits);
    group.counter(MetricNames.MISS_COUNT, lookup.misses);
    group.counter(MetricNames.LOAD_COUNT, new Reading(cache.stats()::loads));
    group.counter(MetricNames.NUM_LOAD_FAILURES, new Reading(cache.stats()::failures));
    group.counter("numFullLoads", new Reading(cache.stats()::snapshots));
    group.counter("numSpillReads", new Reading(cache::diskReads));
    gauge(group, MetricNames.LATEST_LOAD_TIME, cache.stats()::latestMillis);
    gauge(group, MetricNames.NUM_CACHED_RECORDS, cache::rows);
    gauge(group, MetricNames.NUM_CACHED_BYTES, () -> cache.memoryBytes() + cache.diskBytes());
    gauge(group, "memoryBytes", cache::memoryBytes);
    gauge(group, "diskBytes", cache::diskBytes);
    gauge(group, "commit", () -> ofCommit(cache, Commit::id));
    gauge(
        group,
        "commitAgeMillis",
        () -> ofCommit(cache, commit -> System.currentTimeMillis() - commit.timeMillis()));
  }

  private static long ofCommit(Cache cache, ToLongFunction<Commit> value) {
    Commit commit = cache.commit();
    return commit == null ? -1 : value.applyAsLong(commit);
  }

  private static void gauge(MetricGroup group, String name, LongSupplier value) {
    group.gauge(name, (Gauge<Long>) value::getAsLong);
  }

  /** A count that is kept elsewhere. */
  private record Reading(LongSupplier count) implements Counter {
    @Override
    public long getCount() {
      return count.getAsLong();
    }

    @Override
    public void inc() {
      inc(1);
    }

    @Override
    public void inc(long n) {
      throw new UnsupportedOperationException("The cache keeps this count.");
    }

    @Override
    public void dec() {
      inc(-1);
    }

    @Override
    public void dec(long n) {
      inc(-n);
    }
  }
}
