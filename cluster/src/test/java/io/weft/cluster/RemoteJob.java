package io.weft.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.JobExceptionsHeaders;
import org.apache.flink.runtime.rest.messages.JobMessageParameters;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointingStatistics;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointingStatisticsHeaders;
import org.apache.flink.runtime.rest.messages.job.JobExceptionsMessageParameters;
import org.apache.flink.util.ExceptionUtils;
import org.awaitility.core.ConditionFactory;

/** A job on a {@link FlinkCluster}, as its REST interface shows it. */
record RemoteJob(RestClusterClient<?> client, JobID id) {

  JobStatus status() {
    return client.getJobStatus(id).join();
  }

  /** A wait that ends early, with the cause, if the job fails for good. */
  ConditionFactory waiting() {
    return await()
        .atMost(FlinkCluster.PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(RemoteJob::pause)
        .failFast(() ->
            assertThat(status()).as(() -> failures().toString()).isNotEqualTo(JobStatus.FAILED));
  }

  /** Looks grow rarer, since they take the time of a cluster that is slow already. */
  static Duration pause(int looks, Duration unused) {
    return Duration.ofMillis(Math.min(100L * (looks + 1), 2_000));
  }

  /** Waits until all tasks have opened their operators. */
  RemoteJob awaitRunning() {
    waiting()
        .until(() ->
            client.getJobDetails(id).join().getJobVerticesPerState().entrySet().stream()
                    .filter(count -> count.getValue() > 0)
                    .map(Map.Entry::getKey)
                    .allMatch(Set.of(ExecutionState.RUNNING, ExecutionState.FINISHED)::contains)
                && status() == JobStatus.RUNNING);
    return this;
  }

  /** Waits until one more checkpoint has completed. */
  RemoteJob awaitCheckpoint() {
    awaitRunning();
    long before = checkpoints().getCounts().getNumberCompletedCheckpoints();
    waiting().until(() -> checkpoints().getCounts().getNumberCompletedCheckpoints() > before);
    return this;
  }

  CheckpointingStatistics checkpoints() {
    JobMessageParameters job = new JobMessageParameters();
    job.jobPathParameter.resolve(id);
    return client
        .sendRequest(
            CheckpointingStatisticsHeaders.getInstance(), job, EmptyRequestBody.getInstance())
        .join();
  }

  /** The stack traces of the job's latest failures, the newest first. */
  List<String> failures() {
    JobExceptionsMessageParameters job = new JobExceptionsMessageParameters();
    job.jobPathParameter.resolve(id);
    return client
        .sendRequest(JobExceptionsHeaders.getInstance(), job, EmptyRequestBody.getInstance())
        .join()
        .getExceptionHistory()
        .getEntries()
        .stream()
        .map(failure -> failure.getStacktrace())
        .toList();
  }

  /** Stops the job, and returns the path of its savepoint. */
  String stop() {
    try {
      return client.stopWithSavepoint(id, false, null, SavepointFormatType.CANONICAL).join();
    } catch (CompletionException e) {
      // Flink's file source may send a split to a task that is stopping, which fails the job after
      // its savepoint is complete.
      String trace = ExceptionUtils.stringifyException(e);
      Matcher saved = Pattern.compile("savepoint has been created at: (\\S+),").matcher(trace);
      if (saved.find() && failures().toString().contains("Event: 'AddSplitEvents")) {
        return saved.group(1);
      }
      throw e;
    }
  }

  void cancel() {
    client.cancel(id).join();
    waiting().until(() -> status() == JobStatus.CANCELED);
  }
}
