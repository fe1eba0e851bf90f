package io.weft.cli.local;

import java.util.function.Supplier;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.table.data.RowData;

/** A Flink sink that gives each subtask a drain of its own. */
record DrainSink(Shared<Supplier<Drain>> drains) implements Sink<RowData> {
  @Override
  public SinkWriter<RowData> createWriter(WriterInitContext context) {
    return new Writer(drains.get().get());
  }

  private record Writer(Drain drain) implements SinkWriter<RowData> {
    @Override
    public void write(RowData row, Context context) {
      drain.accept(row);
    }

    @Override
    public void flush(boolean endOfInput) {
      if (endOfInput) {
        drain.finish();
      }
    }

    @Override
    public void close() {}
  }
}
