package io.weft.sql.testing;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.awaitility.Awaitility;

/** A running job. Every wait fails at once, with the job's own error, if the job has failed. */
public final class Job {

  private final JobID id;

  Job(JobID id) {
    this.id = id;
  }

  /** Waits until {@code condition} holds. */
  public void await(Callable<Boolean> condition) {
    Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .until(() -> {
          if (hasEnded()) {
            awaitEnd();
          }
          return condition.call();
        });
  }

  /** Waits until the job has read all that the scripts hold, and has committed it. */
  public void commit(Script... scripts) {
    for (Script script : scripts) {
      await(script::isRead);
    }
    // Sinks commit when they hear of a checkpoint's end, which they do before the next one ends.
    checkpoint();
    checkpoint();
  }

  /** Takes one checkpoint, trying again while the job starts or restarts. */
  public void checkpoint() {
    // A trigger gets no answer if the job ends meanwhile.
    CompletableFuture<Boolean> ended = Cluster.FLINK.requestJobResult(id).thenApply(_ -> false);
    await(() ->
        Cluster.FLINK
            .triggerCheckpoint(id)
            .handle((_, e) -> e == null)
            .applyToEither(ended, taken -> taken)
            .join());
  }

  /** Stops the job and returns the path of its savepoint. */
  public String stopWithSavepoint(Path directory) {
    await(this::hasStartedAllTasks);
    return Cluster.FLINK
        .stopWithSavepoint(id, directory.toUri().toString(), false, SavepointFormatType.CANONICAL)
        .join();
  }

  /** Waits for the job to end, and throws if it failed. */
  public void awaitEnd() {
    result()
        .getSerializedThrowable()
        .ifPresent(e -> {
          throw new CompletionException(e.deserializeError(Job.class.getClassLoader()));
        });
  }

  public AccessExecutionGraph graph() {
    return Cluster.FLINK.getExecutionGraph(id).join();
  }

  /** How often the job's most restarted task has restarted. */
  public int restarts() {
    int restarts = 0;
    for (var task : graph().getAllExecutionVertices()) {
      restarts = Math.max(restarts, task.getCurrentExecutionAttempt().getAttemptNumber());
    }
    return restarts;
  }

  public void cancel() {
    if (!hasEnded()) {
      // The job may end by itself first.
      Cluster.FLINK.cancelJob(id).exceptionally(e -> null).join();
      result();
    }
  }

  private boolean hasStartedAllTasks() {
    AccessExecutionGraph graph = graph();
    return graph.getState() == JobStatus.RUNNING
        && StreamSupport.stream(graph.getAllExecutionVertices().spliterator(), false)
            .map(task -> task.getExecutionState())
            .allMatch(Set.of(ExecutionState.RUNNING, ExecutionState.FINISHED)::contains);
  }

  private boolean hasEnded() {
    return Cluster.FLINK.getJobStatus(id).join().isGloballyTerminalState();
  }

  private JobResult result() {
    return Cluster.FLINK.requestJobResult(id).copy().orTimeout(2, TimeUnit.MINUTES).join();
  }
}
