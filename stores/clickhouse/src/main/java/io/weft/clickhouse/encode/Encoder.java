package io.weft.clickhouse.encode;

import org.apache.flink.table.data.RowData;

/** Writes one value of a Flink type as a ClickHouse type, or throws a {@link Misfit}. */
interface Encoder {
  void write(RowData row, int at, Output out);
}
