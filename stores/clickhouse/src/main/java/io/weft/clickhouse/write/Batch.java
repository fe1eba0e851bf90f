package io.weft.clickhouse.write;

import io.weft.clickhouse.server.Column;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.types.StringValue;

/**
 * One insert, complete, so that it can be repeated byte for byte by any subtask of any later job.
 *
 * @param token names it to the server
 * @param body {@code rows} rows of {@code columns}, in RowBinary
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
record Batch(int shard, String token, List<Column> columns, int rows, byte[] body) {
  /** Part of checkpoints: a change needs a new version in {@link Spool}. */
  void write(DataOutputStream out) throws IOException {
    out.writeInt(shard);
    StringValue.writeString(token, out);
    out.writeInt(columns.size());
    for (Column column : columns) {
      StringValue.writeString(column.name(), out);
      StringValue.writeString(column.type(), out);
    }
    out.writeInt(rows);
    out.writeInt(body.length);
    out.write(body);
  }

  static Batch read(DataInputStream in) throws IOException {
    int shard = in.readInt();
    String token = StringValue.readString(in);
    List<Column> columns = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      columns.add(new Column(StringValue.readString(in), StringValue.readString(in)));
    }
    int rows = in.readInt();
    byte[] body = new byte[in.readInt()];
    in.readFully(body);
    return new Batch(shard, token, columns, rows, body);
  }
}
