package io.weft.lookup;

import io.weft.core.row.Key;
import io.weft.core.row.KeyFormat;
import io.weft.core.store.StoreLayout;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.RowData;

/**
 * The join columns beyond the primary key, such as a constant in {@code ON}. The row is found by
 * its key and then compared, which needs no index of its own.
 */
final class ExtraColumns {
  private final KeyFormat ofRow;
  private final KeyFormat ofProbe;
  private final Key wanted = new Key();
  private final Key found = new Key();

  ExtraColumns(StoreLayout layout, List<Integer> joinColumns) {
    List<Integer> extras =
        joinColumns.stream().filter(column -> !layout.keyColumns().contains(column)).toList();
    ofRow = KeyFormat.toCompare(layout.shape().type(), extras);
    ofProbe = ofRow.at(extras.stream().map(joinColumns::indexOf).toList());
  }

  /** Keeps the row, if there is one, only if it has the probe's values. */
  List<RowData> matching(RowData probe, List<RowData> row) {
    return ofProbe.encode(probe, wanted) ? matching(wanted, row, found) : Collections.emptyList();
  }

  /** The same, for another thread and after the probe has been reused. */
  UnaryOperator<List<RowData>> matchingLater(RowData probe) {
    Key values = new Key();
    boolean canMatch = ofProbe.encode(probe, values);
    return row -> canMatch ? matching(values, row, new Key()) : Collections.emptyList();
  }

  private List<RowData> matching(Key values, List<RowData> row, Key scratch) {
    return !row.isEmpty() && ofRow.encode(row.get(0), scratch) && scratch.equals(values)
        ? row
        : Collections.emptyList();
  }
}
