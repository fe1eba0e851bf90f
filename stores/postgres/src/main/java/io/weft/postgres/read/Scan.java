package io.weft.postgres.read;

import io.weft.postgres.Retrying;
import io.weft.postgres.Server;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.io.DefaultInputSplitAssigner;
import org.apache.flink.api.common.io.RichInputFormat;
import org.apache.flink.api.common.io.statistics.BaseStatistics;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.io.InputSplit;
import org.apache.flink.core.io.InputSplitAssigner;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** A bounded read of a query's selected columns, in slices that subtasks take one after another. */
final class Scan extends RichInputFormat<RowData, Scan.Slice> {
  private static final long serialVersionUID = 1L;

  private final PostgresQuery query;
  private final long limit;
  private transient @Nullable Rows rows;

  record Slice(int number, Filter condition) implements InputSplit {
    @Override
    public int getSplitNumber() {
      return number;
    }
  }

  Scan(PostgresQuery query, long limit) {
    this.query = query;
    this.limit = limit;
  }

  @Override
  public Slice[] createInputSplits(int subtasks) throws IOException {
    Server server = query.table.server();
    try (Retrying connection = new Retrying(server, query.table.retryLimit())) {
      List<Filter> slices =
          connection.run(
              "read " + query.name(),
              link ->
                  server
                      .dialect()
                      .slices(
                          link,
                          query.bind(link, query.shape.selected()).table().stored(),
                          subtasks));
      return IntStream.range(0, slices.size())
          .mapToObj(i -> new Slice(i, slices.get(i)))
          .toArray(Slice[]::new);
    }
  }

  @Override
  public InputSplitAssigner getInputSplitAssigner(Slice[] slices) {
    return new DefaultInputSplitAssigner(slices);
  }

  @Override
  public void open(Slice slice) throws IOException {
    rows = new Rows(query, query.shape.selected(), slice.condition, limit);
  }

  @Override
  public boolean reachedEnd() {
    return rows == null;
  }

  @Override
  public @Nullable RowData nextRecord(RowData reuse) throws IOException {
    GenericRowData row = new GenericRowData(query.shape.selected());
    if (rows != null && rows.next(row)) {
      return row;
    }
    close();
    return null;
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(rows);
    rows = null;
  }

  @Override
  public void configure(Configuration parameters) {}

  @Override
  public BaseStatistics getStatistics(BaseStatistics cached) {
    return cached;
  }
}
