package io.weft.sink;

import io.weft.core.port.Patch;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.RowData;

/** A table sink as the two halves of its write path, for a caller that is not the planner. */
public interface WriteTarget {
  /**
   * Plans an insert of these columns.
   *
   * @throws ValidationException unless the table has {@code weft.join}, and they are whole groups
   */
  Insert insertOf(List<String> columns);

  /** The patches for an insert's {@code rows}, which have all the table's columns. */
  DataStream<Patch> patches(DataStream<RowData> rows, Insert insert);

  /** Writes the patches of all inserts. */
  DataStreamSink<?> writeAll(DataStream<Patch> patches);

  static ValidationException notWide(String table) {
    return new ValidationException(
        "Cannot merge streams into "
            + table
            + ": it is no wide table. Create it with 'weft.join'.");
  }
}
