package io.weft.sql.testing;

import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.util.TestStreamEnvironment;

/** The one Flink cluster of a test JVM. It starts on first use and ends with the JVM. */
public final class Cluster {

  public static final MiniCluster FLINK = start();

  private Cluster() {}

  /** An environment whose jobs run on this cluster. */
  public static StreamExecutionEnvironment environment(Configuration config, int parallelism) {
    return new TestStreamEnvironment(FLINK, config, parallelism, List.of(), List.of());
  }

  private static MiniCluster start() {
    Configuration config =
        new Configuration()
            .set(RestOptions.BIND_ADDRESS, "localhost")
            .set(RestOptions.BIND_PORT, "0")
            .set(TaskManagerOptions.NETWORK_MEMORY_MIN, MemorySize.ofMebiBytes(256))
            .set(TaskManagerOptions.NETWORK_MEMORY_MAX, MemorySize.ofMebiBytes(256))
            .set(TaskManagerOptions.MANAGED_MEMORY_SIZE, MemorySize.ofMebiBytes(1024));
    config.setString("metrics.reporter.test.factory.class", Metrics.class.getName());
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setNumTaskManagers(1)
                .setNumSlotsPerTaskManager(16)
                .build());
    try {
      cluster.start();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    return cluster;
  }
}
