package io.weft.cli;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointStatsSnapshot;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient.JobFinalizationBehavior;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.jspecify.annotations.Nullable;

/** A job on the embedded Flink, with the cluster that lives as long as it does. */
public final class Job implements AutoCloseable {
  /**
   * What a job cost from its submission to its end. Planning and the cluster's start are left out.
   *
   * @param startNanos {@link System#nanoTime} at the submission
   * @param cpu of the whole process
   * @param checkpoints how many completed
   * @param checkpointBytes the full size of the largest
   */
  public record Cost(
      long startNanos, Duration wall, Duration cpu, long checkpoints, long checkpointBytes) {}

  private record End(Cost cost, @Nullable Throwable failure) {}

  private final MiniCluster cluster;
  private final JobClient client;
  private final long startCpu = processCpuNanos();
  private final long startNanos = System.nanoTime();
  private final CompletableFuture<End> end;

  Job(MiniCluster cluster, StreamGraph graph, ClassLoader loader)
      throws InterruptedException, ExecutionException {
    this.cluster = cluster;
    JobID id = cluster.submitJob(graph).get().getJobID();
    client = new MiniClusterJobClient(id, cluster, loader, JobFinalizationBehavior.NOTHING);
    end =
        client
            .getJobExecutionResult()
            .handleAsync((_, failure) -> new End(cost(), failure))
            .whenComplete((_, _) -> cluster.closeAsync().join());
  }

  JobClient client() {
    return client;
  }

  /** Waits for the end, and throws if the job failed or was cancelled. */
  public Cost await() {
    End ended = end.join();
    Throwable failure = ended.failure();
    if (failure != null) {
      throw new CompletionException("Job execution failed.", failure);
    }
    return ended.cost();
  }

  /** Takes a savepoint, and leaves the job running. */
  public void save(Path directory) {
    client.triggerSavepoint(directory.toUri().toString(), SavepointFormatType.NATIVE).join();
  }

  /** Stops the job with a savepoint in its state backend's own format, and returns its address. */
  public String suspend(Path directory) {
    String savepoint =
        client
            .stopWithSavepoint(false, directory.toUri().toString(), SavepointFormatType.NATIVE)
            .join();
    await();
    return savepoint;
  }

  public boolean hasEnded() {
    return end.isDone();
  }

  /** Cancels the job if it still runs, and waits until its cluster is gone. */
  @Override
  public void close() {
    // Cancelling fails if the job has just ended, which is as good.
    CompletableFuture.completedFuture(client)
        .thenCompose(JobClient::cancel)
        .exceptionally(_ -> null)
        .thenCompose(_ -> end)
        .join();
  }

  /** What the job has cost so far. Its cluster must still be there. */
  public Cost cost() {
    Duration wall = Duration.ofNanos(System.nanoTime() - startNanos);
    Duration cpu = Duration.ofNanos(processCpuNanos() - startCpu);
    CheckpointStatsSnapshot stats =
        cluster.getArchivedExecutionGraph(client.getJobID()).join().getCheckpointStatsSnapshot();
    return stats == null
        ? new Cost(startNanos, wall, cpu, 0, 0)
        : new Cost(
            startNanos,
            wall,
            cpu,
            stats.getCounts().getNumberOfCompletedCheckpoints(),
            stats.getSummaryStats().getStateSizeStats().getMaximum());
  }

  public static long processCpuNanos() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime();
  }
}
