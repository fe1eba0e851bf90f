package io.weft.lookup.stream;

import io.weft.core.row.LeadingColumns;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;

/** Copies the row: even setting the row kind of a cached one would write to a shared page. */
@SuppressWarnings("NullAway.Init") // Decoders are opened.
public final class RowDataDecoder implements Decoder<RowData> {
  private static final long serialVersionUID = 1L;

  private final RowType type;
  private transient LeadingColumns selected;

  public RowDataDecoder(RowType type) {
    this.type = type;
  }

  @Override
  public void open(ClassLoader loader) {
    selected = new LeadingColumns(type);
  }

  @Override
  public RowData decode(RowData row) {
    return selected.copyOf((BinaryRowData) row);
  }
}
