package io.weft.sql.testing;

import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.flink.metrics.CharacterFilter;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.LogicalScopeProvider;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/**
 * The cluster's reporter. Unlike Flink's {@code InMemoryReporter}, it lets go of a metric, and so
 * of the cache behind it, when the task ends.
 */
public final class Metrics implements MetricReporter, MetricReporterFactory {

  /** The classes between the code that registers a metric and this reporter. */
  private static final Pattern PLUMBING =
      Pattern.compile(
          ".*[.](Metrics|MetricRegistryImpl|AbstractMetricGroup|ProxyMetricGroup|MetricGroup)");

  private record Name(
      String job, String subtask, String identifier, String metric, String scope, boolean byWeft) {}

  private static final Map<Metric, Name> LIVE = new ConcurrentHashMap<>();

  /** For each subtask of a running job's one lookup, the values in its group {@code cache}. */
  public static List<Map<String, Long>> ofCache(Job job) {
    return of(job, "cache");
  }

  /** For each subtask of a running job that has this metric group, the values in it. */
  public static List<Map<String, Long>> of(Job job, String group) {
    String id = job.graph().getJobID().toString();
    Map<String, Map<String, Long>> subtasks = new TreeMap<>();
    LIVE.forEach((metric, name) -> {
      if (name.job.equals(id) && name.identifier.endsWith("." + group + "." + name.metric)) {
        subtasks
            .computeIfAbsent(name.subtask, _ -> new TreeMap<>())
            .put(name.metric, valueOf(metric));
      }
    });
    return List.copyOf(subtasks.values());
  }

  /**
   * The metrics that Weft's own code has registered in a running job, each as in {@code Counter
   * cache.hitCount}. A metric group's key is part of the name, and its value is not.
   */
  public static Set<String> registeredByWeft(Job job) {
    String id = job.graph().getJobID().toString();
    Set<String> found = new TreeSet<>();
    LIVE.forEach((metric, name) -> {
      if (name.job.equals(id) && name.byWeft) {
        String path =
            (name.scope + "." + name.metric).replace("taskmanager.job.task.operator.", "");
        found.add((metric instanceof Counter ? "Counter " : "Gauge ") + path);
      }
    });
    return found;
  }

  private static boolean isCalledByWeft() {
    return StackWalker.getInstance()
        .walk(frames ->
            frames
                .map(StackWalker.StackFrame::getClassName)
                .dropWhile(PLUMBING.asMatchPredicate())
                .findFirst())
        .orElseThrow()
        .startsWith("io.weft.");
  }

  private static long valueOf(Metric metric) {
    return metric instanceof Counter counter
        ? counter.getCount()
        : (Long) ((Gauge<?>) metric).getValue();
  }

  @Override
  public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
    if (group.getAllVariables().containsKey("<job_id>")) {
      Map<String, String> scope = group.getAllVariables();
      LIVE.put(
          metric,
          new Name(
              scope.get("<job_id>"),
              scope.get("<subtask_index>"),
              group.getMetricIdentifier(name),
              name,
              LogicalScopeProvider.castFrom(group).getLogicalScope(CharacterFilter.NO_OP_FILTER),
              isCalledByWeft()));
    }
  }

  @Override
  public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
    LIVE.remove(metric);
  }

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    return this;
  }

  @Override
  public void open(MetricConfig config) {}

  @Override
  public void close() {}
}
