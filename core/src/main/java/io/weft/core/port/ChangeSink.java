package io.weft.core.port;

import java.io.IOException;
import org.apache.flink.table.data.RowData;

/** Takes changes by primary key. A row is valid only during the call, and its kind is unused. */
public interface ChangeSink {
  /** The key now has this row. In a table with no key, the row is added. */
  void upsert(RowData row) throws IOException;

  /** The key has no row that passes the filter. Only the key's columns may be read. */
  void delete(RowData row) throws IOException;
}
