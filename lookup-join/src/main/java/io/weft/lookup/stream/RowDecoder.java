package io.weft.lookup.stream;

import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.RowRowConverter;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;

/** Gives rows whose fields can be read by name and by position. */
public final class RowDecoder implements Decoder<Row> {
  private static final long serialVersionUID = 1L;

  private final RowRowConverter converter;

  public RowDecoder(RowType type) {
    converter = RowRowConverter.create(TypeConversions.fromLogicalToDataType(type));
  }

  @Override
  public void open(ClassLoader loader) {
    converter.open(loader);
  }

  @Override
  public Row decode(RowData row) {
    return converter.toExternal(row);
  }
}
