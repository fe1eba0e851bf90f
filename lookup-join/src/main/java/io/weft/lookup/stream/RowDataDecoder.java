package io.weft.lookup.stream;

import io.weft.core.row.RowEncoder;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;

/** Copies the row: even setting the row kind of a cached one would write to a shared page. */
@SuppressWarnings("NullAway.Init") // Decoders are opened.
public final class RowDataDecoder implements Decoder<RowData> {
  private static final long serialVersionUID = 1L;

  private final RowType type;
  private transient RowEncoder selected;

  public RowDataDecoder(RowType type) {
    this.type = type;
  }

  @Override
  public void open(ClassLoader loader) {
    selected = new RowEncoder(type, IntStream.range(0, type.getFieldCount()).boxed().toList());
  }

  @Override
  public RowData decode(RowData row) {
    return row instanceof BinaryRowData binary && row.getArity() == type.getFieldCount()
        ? binary.copy()
        : selected.encode(row).copy();
  }
}
