package io.weft.examples;

import io.weft.cli.Session;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/**
 * How many records the running sources have read, from Flink's metrics. The offsets in Kafka tell
 * the same, but an idle reader commits them up to ten seconds late.
 */
public final class RecordsRead implements MetricReporterFactory, MetricReporter {
  private static final Set<Counter> COUNTERS = ConcurrentHashMap.newKeySet();

  /** Counts for the jobs that the session starts from now on. */
  static void watch(Session session) {
    session.set("metrics.reporter.read.factory.class", RecordsRead.class.getName());
  }

  static long count() {
    return COUNTERS.stream().mapToLong(Counter::getCount).sum();
  }

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    return this;
  }

  @Override
  public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
    if (name.equals("numRecordsIn")
        && group.getAllVariables().getOrDefault("<operator_name>", "").startsWith("Source: ")) {
      COUNTERS.add((Counter) metric);
    }
  }

  @Override
  public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
    if (metric instanceof Counter counter) {
      COUNTERS.remove(counter);
    }
  }

  @Override
  public void open(MetricConfig config) {}

  @Override
  public void close() {
    COUNTERS.clear();
  }
}
