package io.weft.core.store;

import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.runtime.taskmanager.TaskManagerRuntimeInfo;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;

/**
 * The TaskManager and job that keep a local copy of a table.
 *
 * @param job copies are shared within a job only, as they hold its classes and credentials
 * @param limits what the TaskManager's own configuration sets
 */
public record Host(String job, Limits limits, List<Path> temporaryDirectories, Clock clock) {

  public static Host of(StreamingRuntimeContext task) {
    TaskManagerRuntimeInfo taskManager = task.getTaskManagerRuntimeInfo();
    return new Host(
        task.getJobInfo().getJobId().toString(),
        Limits.of(taskManager.getConfiguration()),
        Arrays.stream(taskManager.getTmpDirectories()).map(Path::of).toList(),
        Clock.systemUTC());
  }
}
