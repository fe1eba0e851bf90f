package io.weft.demo;

import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.utils.JoinedRowData;

/** One record of a change stream, and the round in which it is sent. */
record Change(int round, RowData row) {
  /** As a plain row of a log, with its kind and round as two more columns. */
  RowData logged() {
    return new JoinedRowData(
        row, GenericRowData.of(StringData.fromString(row.getRowKind().shortString()), round));
  }
}
