package io.weft.lookup;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.util.ExceptionUtils;

/**
 * A lookup join's function where answers are remote.
 *
 * <p>Under the retry hint, Flink takes a failed future for a miss. So an error never completes the
 * future: it fails the task directly, and the row is still in flight when the job restarts.
 */
public final class AsyncLookup extends AsyncLookupFunction {
  private static final long serialVersionUID = 1L;

  private final LookupSpec spec;
  private final AtomicBoolean ended = new AtomicBoolean();
  private transient RuntimeContext task;
  private transient Lookup lookup;

  AsyncLookup(LookupSpec spec) {
    this.spec = spec;
  }

  @Override
  public void open(FunctionContext context) throws IOException {
    task = FlinkInternals.runtimeOf(context);
    lookup = Lookup.open(spec, task);
  }

  @Override
  public CompletableFuture<Collection<RowData>> asyncLookup(RowData probe) {
    CompletableFuture<Collection<RowData>> result = new CompletableFuture<>();
    var unused =
        find(probe)
            .whenComplete(
                (rows, failure) -> {
                  if (failure == null) {
                    result.complete(rows);
                  } else if (ended.compareAndSet(false, true)) {
                    FlinkInternals.fail(task, ExceptionUtils.stripCompletionException(failure));
                  }
                });
    return result;
  }

  /** Flink's retries call from other threads than the task's. */
  private synchronized CompletableFuture<List<RowData>> find(RowData probe) {
    try {
      return ended.get() ? new CompletableFuture<>() : lookup.findAsync(probe);
    } catch (IOException | RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  @Override
  public synchronized void close() {
    ended.set(true);
    if (lookup != null) {
      lookup.close();
    }
  }
}
