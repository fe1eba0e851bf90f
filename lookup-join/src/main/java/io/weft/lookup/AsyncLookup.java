package io.weft.lookup;

import java.io.IOException;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.util.ExceptionUtils;

/**
 * A lookup join's function where answers are remote, or may have to wait.
 *
 * <p>Under the retry hint, Flink takes a failed future for a miss. So an error never completes the
 * future: it fails the task directly, and the row is still in flight when the job restarts.
 */
public final class AsyncLookup extends AsyncLookupFunction {
  private static final long serialVersionUID = 1L;

  private final LookupSpec spec;

  @SuppressWarnings("UnusedVariable") // It acts when it is serialized.
  private final MergedJoins.Guard guard;

  private final AtomicBoolean ended = new AtomicBoolean();
  private transient RuntimeContext task;
  private transient TimelyLookup lookup;

  AsyncLookup(LookupSpec spec, MergedJoins.Guard guard) {
    this.guard = guard;
    this.spec = spec;
  }

  @Override
  public void open(FunctionContext context) throws IOException {
    task = FlinkInternals.runtimeOf(context);
    lookup = new TimelyLookup(spec, null, task);
  }

  @Override
  public CompletableFuture<Collection<RowData>> asyncLookup(RowData probe) {
    CompletableFuture<Collection<RowData>> result = new CompletableFuture<>();
    if (ended.get()) {
      return result;
    }
    var _ =
        lookup
            .find(probe)
            .whenComplete((rows, failure) -> {
              if (failure == null) {
                result.complete(rows);
              } else if (ended.compareAndSet(false, true)) {
                FlinkInternals.fail(task, ExceptionUtils.stripCompletionException(failure));
              }
            });
    return result;
  }

  @Override
  public void close() {
    ended.set(true);
    if (lookup != null) {
      lookup.close();
    }
  }
}
