package io.weft.core.row;

import org.apache.flink.table.data.binary.BinaryRowData;

/** A delivered row whose store can encode it faster than a {@link RowEncoder}, row by row, can. */
public interface EncodedRow {
  /** The same bytes as {@link RowShape#newEncoder()} would make, on the same terms. */
  BinaryRowData selected();
}
