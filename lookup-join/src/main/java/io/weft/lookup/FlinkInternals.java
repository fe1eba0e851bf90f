package io.weft.lookup;

import io.weft.core.store.Host;
import java.lang.reflect.Field;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.StringUtils;

/** What a lookup needs of its task, and Flink has no public way to. */
public final class FlinkInternals {
  private FlinkInternals() {}

  /** The context of the operator that runs a table function. */
  public static RuntimeContext runtimeOf(FunctionContext context) {
    return (RuntimeContext) read(context, FunctionContext.class, "context");
  }

  static Host hostOf(RuntimeContext context) {
    return Host.of(streaming(context));
  }

  static ProcessingTimeService timersOf(RuntimeContext context) {
    return streaming(context).getProcessingTimeService();
  }

  /** The operator state that the job gave this operator, whether or not it reads it. */
  static Collection<OperatorStateHandle> restoredStateOf(RuntimeContext context) {
    StreamingRuntimeContext task = streaming(context);
    return ((Environment) read(task, StreamingRuntimeContext.class, "taskEnvironment"))
        .getTaskStateManager()
        .getSubtaskJobManagerRestoredState(
            new OperatorID(StringUtils.hexStringToByte(task.getOperatorUniqueID())))
        .<Collection<OperatorStateHandle>>map(OperatorSubtaskState::getManagedOperatorState)
        .orElse(List.of());
  }

  /** Fails the task from any thread, by a timer that throws. */
  static void fail(RuntimeContext context, Throwable cause) {
    ProcessingTimeService timers = timersOf(context);
    var _ =
        timers.registerTimer(
            timers.getCurrentProcessingTime(), time -> ExceptionUtils.rethrowException(cause));
  }

  /** An asynchronous function is handed a wrapper that hides the state. */
  private static StreamingRuntimeContext streaming(RuntimeContext context) {
    return context instanceof StreamingRuntimeContext streaming
        ? streaming
        : streaming((RuntimeContext) read(context, context.getClass(), "runtimeContext"));
  }

  private static Object read(Object owner, Class<?> type, String name) {
    try {
      Field field = type.getDeclaredField(name);
      field.setAccessible(true);
      Object value = field.get(owner);
      if (value == null) {
        throw new IllegalStateException("Cannot run a lookup outside a Flink task.");
      }
      return value;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot run a lookup on this Flink. Weft needs 2.2.", e);
    }
  }
}
