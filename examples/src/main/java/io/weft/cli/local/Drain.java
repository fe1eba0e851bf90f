package io.weft.cli.local;

import org.apache.flink.table.data.RowData;

/** Receives what one subtask writes to a local sink table. Flink may reuse a row afterwards. */
@FunctionalInterface
public interface Drain {
  void accept(RowData row);

  /** Called after the last row of a bounded job. */
  default void finish() {}
}
