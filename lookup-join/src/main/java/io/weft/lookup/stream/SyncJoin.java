package io.weft.lookup.stream;

import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;

/** Joins one fact at a time. */
public final class SyncJoin<F, O> extends RichFlatMapFunction<F, O> {
  private static final long serialVersionUID = 1L;

  private final Joiner<F, ?, O> joiner;

  public SyncJoin(Joiner<F, ?, O> joiner) {
    this.joiner = joiner;
  }

  @Override
  public void open(OpenContext context) throws Exception {
    joiner.open(getRuntimeContext(), context);
  }

  @Override
  public void flatMap(F fact, Collector<O> out) throws Exception {
    List<RowData> matches = joiner.find(fact);
    for (int i = 0, count = joiner.count(matches); i < count; i++) {
      out.collect(joiner.result(fact, matches, i));
    }
  }

  @Override
  public void close() throws Exception {
    joiner.close();
  }
}
