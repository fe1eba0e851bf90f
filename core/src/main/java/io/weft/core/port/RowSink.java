package io.weft.core.port;

import java.io.IOException;
import org.apache.flink.table.data.RowData;

/** Takes rows from a store. A row is valid only during the call. */
@FunctionalInterface
public interface RowSink {
  void accept(RowData row) throws IOException;
}
