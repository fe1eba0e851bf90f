package io.weft.lookup;

import io.weft.core.metric.Readings;
import io.weft.core.port.Commit;
import io.weft.lookup.cache.Cache;
import java.util.function.ToLongFunction;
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
    Readings readings = new Readings(group);
    Cache cache = lookup.cache;
    group.counter(MetricNames.HIT_COUNT, lookup.hits);
    group.counter(MetricNames.MISS_COUNT, lookup.misses);
    readings.counter(MetricNames.LOAD_COUNT, cache.stats()::loads);
    readings.counter(MetricNames.NUM_LOAD_FAILURES, cache.stats()::failures);
    readings.counter("numFullLoads", cache.stats()::snapshots);
    readings.counter("numSpillReads", cache::diskReads);
    readings.gauge(MetricNames.LATEST_LOAD_TIME, cache.stats()::latestMillis);
    readings.gauge(MetricNames.NUM_CACHED_RECORDS, cache::rows);
    readings.gauge(MetricNames.NUM_CACHED_BYTES, () -> cache.memoryBytes() + cache.diskBytes());
    readings.gauge("memoryBytes", cache::memoryBytes);
    readings.gauge("diskBytes", cache::diskBytes);
    readings.gauge("commit", () -> ofCommit(cache, Commit::id));
    readings.gauge(
        "commitAgeMillis",
        () -> ofCommit(cache, commit -> System.currentTimeMillis() - commit.timeMillis()));
  }

  private static long ofCommit(Cache cache, ToLongFunction<Commit> value) {
    Commit commit = cache.commit();
    return commit == null ? -1 : value.applyAsLong(commit);
  }
}
