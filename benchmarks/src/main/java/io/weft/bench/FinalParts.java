package io.weft.bench;

import io.weft.core.group.WideTable;
import io.weft.core.port.Patch;
import io.weft.core.port.PatchReader;
import io.weft.core.port.PatchSink;
import java.io.IOException;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;

/**
 * Stands in for a store, and passes on the parts that a store would end up with. Earlier ones come
 * or not as flushes fall, but a key's last update always comes, and once.
 *
 * @param firstFinal the least version of such an update
 * @param rows gets the key, and then the group
 */
record FinalParts(WideTable table, long firstFinal, Sink<RowData> rows)
    implements PatchSink, Sink<Patch> {
  @Override
  public int parallelism(int preferred) {
    return preferred;
  }

  @Override
  public Partitioner<Patch> partitioner() {
    return (patch, subtasks) -> subtasks == 1 ? 0 : Math.floorMod(patch.keyHash(), subtasks);
  }

  @Override
  public DataStreamSink<?> attach(DataStream<Patch> patches) {
    return patches.sinkTo(this);
  }

  @Override
  public SinkWriter<Patch> createWriter(WriterInitContext context) throws IOException {
    SinkWriter<RowData> writer = rows.createWriter(context);
    PatchReader parts = new PatchReader(table);
    JoinedRowData joined = new JoinedRowData();
    return new SinkWriter<>() {
      @Override
      public void write(Patch patch, Context context) throws IOException, InterruptedException {
        for (parts.open(patch); parts.next(); ) {
          RowData group = parts.row();
          if (group.getLong(0) >= firstFinal) {
            writer.write(joined.replace(parts.key(), group), context);
          }
        }
      }

      @Override
      public void flush(boolean endOfInput) throws IOException, InterruptedException {
        writer.flush(endOfInput);
      }

      @Override
      public void close() throws Exception {
        writer.close();
      }
    };
  }
}
