package io.weft.clickhouse.write;

import io.weft.clickhouse.encode.Layout;
import io.weft.core.row.Key;
import io.weft.core.row.KeyFormat;
import java.util.List;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** The hash of some columns, the same in every JVM. One per thread. */
final class KeyHash implements KeySelector<RowData, Integer> {
  private static final long serialVersionUID = 1L;

  private final RowType type;
  private final List<Integer> columns;
  private transient @Nullable KeyFormat format;
  private transient @Nullable Key key;

  KeyHash(Layout layout, List<String> names) {
    // A column's nullability, which would change the hash, may differ from job to job.
    type =
        RowType.of(
            layout.type().getChildren().stream()
                .map(t -> t.copy(true))
                .toArray(LogicalType[]::new));
    columns = layout.positions(names);
    KeyFormat.check(type, columns);
  }

  long of(RowData row) {
    if (format == null || key == null) {
      format = KeyFormat.toIdentify(type, columns);
      key = new Key();
    }
    format.encode(row, key);
    return key.hash();
  }

  /** The lower half, for subtasks. Shards go by the upper. */
  @Override
  public Integer getKey(RowData row) {
    return (int) of(row);
  }
}
