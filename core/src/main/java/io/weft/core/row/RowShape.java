package io.weft.core.row;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;

/**
 * The rows that a store delivers for a query. They may have further columns at the end, which only
 * the store reads.
 *
 * @param type the query's columns, followed by the primary key's columns that it left out
 * @param selected how many leading columns the query asked for
 * @param primaryKey positions in {@code type}; empty for a table that is only appended to
 */
public record RowShape(RowType type, int selected, List<Integer> primaryKey)
    implements Serializable {

  public RowShape {
    primaryKey = List.copyOf(primaryKey);
  }

  /** Keeps the selected columns of a delivered row. */
  public RowEncoder newEncoder() {
    return new RowEncoder(type, IntStream.range(0, selected).boxed().toList());
  }

  public KeyFormat identity() {
    return KeyFormat.toIdentify(type, primaryKey);
  }

  /** Whether a value of these columns names at most one row, by naming its primary key. */
  public boolean isUniqueBy(List<Integer> columns) {
    return !primaryKey.isEmpty()
        && columns.containsAll(primaryKey)
        && primaryKey.stream().noneMatch(column -> type.getTypeAt(column).isNullable());
  }
}
