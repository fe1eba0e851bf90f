package io.weft.clickhouse.encode;

import io.weft.clickhouse.server.Column;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.data.RowData;

/** Writes the columns of an insert as RowBinary. */
final class RowWriter {
  private final Layout layout;
  private final List<Column> columns;
  private final int identityCount;
  private final int[] positions;
  private final Codec[] codecs;

  /** Where the insert writes the deleted marker itself, or -1. */
  private final int marker;

  RowWriter(Layout layout) {
    this.layout = layout;
    columns = layout.written();
    identityCount = layout.identity().size();
    marker = layout.marker() == null ? -1 : columns.indexOf(layout.marker());
    positions = columns.stream().mapToInt(c -> layout.type().getFieldIndex(c.name())).toArray();
    codecs = new Codec[positions.length];
    Arrays.setAll(
        codecs,
        i ->
            Objects.requireNonNull(
                Codec.of(
                    layout.type().getTypeAt(positions[i]),
                    columns.get(i).type(),
                    layout.table().zone())));
  }

  void identity(RowData row, Output out) {
    for (int i = 0; i < identityCount; i++) {
      write(row, i, out);
    }
  }

  /** A deleted row may come with its key alone. */
  void others(RowData row, boolean deleted, Output out) {
    for (int i = identityCount; i < codecs.length; i++) {
      if (deleted && i == marker) {
        out.number(1, 1);
      } else if (deleted && row.isNullAt(positions[i])) {
        codecs[i].blank().accept(out);
      } else {
        write(row, i, out);
      }
    }
  }

  private void write(RowData row, int i, Output out) {
    try {
      codecs[i].write(row, positions[i], out);
    } catch (Misfit e) {
      throw new IllegalArgumentException(
          "Cannot write column `%s` %s of %s: %s. Change the value in the query, or the column's type."
              .formatted(
                  columns.get(i).name(),
                  columns.get(i).type(),
                  layout.table().name(),
                  e.getMessage()));
    }
  }
}
