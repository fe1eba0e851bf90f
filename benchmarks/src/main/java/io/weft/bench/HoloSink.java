package io.weft.bench;

import com.alibaba.hologres.client.CheckAndPut;
import com.alibaba.hologres.client.Put;
import com.alibaba.hologres.client.exception.HoloClientException;
import com.alibaba.hologres.client.model.checkandput.CheckCompareOp;
import java.io.IOException;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * holo-client's batched puts, flushed at each checkpoint.
 *
 * @param guard the column whose value must not fall, if any
 */
record HoloSink(HoloTable table, @Nullable String guard) implements Sink<RowData> {
  @Override
  public SinkWriter<RowData> createWriter(WriterInitContext context) throws IOException {
    try {
      return new Writer(table.open(), guard);
    } catch (HoloClientException e) {
      throw new IOException(e);
    }
  }

  private record Writer(HoloTable.Client client, @Nullable String guard)
      implements SinkWriter<RowData> {
    @Override
    public void write(RowData row, Context context) throws IOException {
      try {
        if (guard == null) {
          Put put = new Put(client.schema);
          client.fill(put.getRecord(), row);
          client.holo.put(put);
        } else {
          // With no value to check, the new row's is taken, which is the form that batches.
          CheckAndPut put =
              new CheckAndPut(client.schema, guard, CheckCompareOp.GREATER_OR_EQUAL, null, -1L);
          client.fill(put.getRecord(), row);
          client.holo.checkAndPut(put);
        }
      } catch (HoloClientException e) {
        throw new IOException(e);
      }
    }

    @Override
    public void flush(boolean endOfInput) throws IOException {
      try {
        client.holo.flush();
      } catch (HoloClientException e) {
        throw new IOException(e);
      }
    }

    @Override
    public void close() {
      client.holo.close();
    }
  }
}
