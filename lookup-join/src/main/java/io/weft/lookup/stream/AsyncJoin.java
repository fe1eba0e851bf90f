package io.weft.lookup.stream;

import io.weft.lookup.InFlight;
import io.weft.lookup.TimelyLookup;
import java.util.AbstractList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.functions.async.ResultFuture;
import org.apache.flink.streaming.api.functions.async.RichAsyncFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.FlinkRuntimeException;

/** Joins many facts at a time, so that reads from the store overlap and are batched. */
public final class AsyncJoin<F, O> extends RichAsyncFunction<F, O> {
  private static final long serialVersionUID = 1L;

  private final String table;
  private final Joiner<F, ?, O> joiner;

  public AsyncJoin(String table, Joiner<F, ?, O> joiner) {
    this.table = table;
    this.joiner = joiner;
  }

  @Override
  public void open(OpenContext context) throws Exception {
    InFlight.refuseOthers(getRuntimeContext(), InFlight.ASYNCHRONOUS);
    joiner.openTimely(getRuntimeContext(), context, null);
  }

  @Override
  public void asyncInvoke(F fact, ResultFuture<O> out) throws Exception {
    var _ =
        joiner
            .findTimely(fact, Long.MIN_VALUE, TimelyLookup.JUST_NOW)
            .whenComplete((matches, failure) -> {
              if (failure == null) {
                out.complete(new Results(fact, matches));
              } else {
                out.completeExceptionally(ExceptionUtils.stripCompletionException(failure));
              }
            });
  }

  @Override
  public void timeout(F fact, ResultFuture<O> out) {
    out.completeExceptionally(
        new TimeoutException(
            "Cannot look up a key in "
                + table
                + " within the timeout. Raise the timeout, or lower the capacity."));
  }

  @Override
  public void close() throws Exception {
    joiner.close();
  }

  /**
   * Makes each result when Flink emits it. So the user's function runs on the task's thread and in
   * the order of the output, may reuse its result, and cannot change a fact that a checkpoint still
   * holds as in flight.
   */
  private final class Results extends AbstractList<O> {
    private final F fact;
    private final List<RowData> matches;

    Results(F fact, List<RowData> matches) {
      this.fact = fact;
      this.matches = matches;
    }

    @Override
    public int size() {
      return joiner.count(matches);
    }

    @Override
    public O get(int index) {
      try {
        return joiner.result(fact, matches, index);
      } catch (Exception e) {
        // Wrapped even if unchecked: the list's iterator would hide an IndexOutOfBoundsException.
        throw new FlinkRuntimeException("Cannot join a row of " + table + ".", e);
      }
    }
  }
}
