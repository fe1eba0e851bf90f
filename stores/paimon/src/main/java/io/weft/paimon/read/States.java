package io.weft.paimon.read;

import io.weft.core.row.RowShape;
import java.io.IOException;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.RowData;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.KeyValue;
import org.apache.paimon.KeyValueFileStore;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.flink.FlinkRowData;
import org.apache.paimon.flink.FlinkRowWrapper;
import org.apache.paimon.flink.LogicalTypeConversion;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;
import org.jspecify.annotations.Nullable;

/**
 * What a replica keeps of a key. Where a later record replaces the row whole, that is the query's
 * row, if it shows one. Otherwise it is the fold of the key's records over all columns that the
 * merge needs, also if that is a retraction or fails the filter. One per thread.
 */
final class States {
  final Binding binding;
  final RowType readType;
  final RowShape shape;

  /** Whether the last record alone decides. */
  final boolean areRows;

  /** The part of the filter that no change to a key can cross, over the table's row type. */
  final @Nullable Predicate keyFilter;

  private final @Nullable Predicate keyCondition;
  private final FlinkRowData flinkRow;
  private final UnaryOperator<RowData> shaping;

  States(PaimonQuery query) throws IOException {
    CoreOptions options = query.table.coreOptions();
    binding = new Binding(query, query.table);
    areRows =
        options.mergeEngine() == CoreOptions.MergeEngine.DEDUPLICATE
            && options.sequenceField().isEmpty();
    readType =
        ((KeyValueFileStore) query.table.store()).newRead().adjustReadType(binding.readType());
    shape =
        areRows
            ? query.shape
            : new RowShape(
                LogicalTypeConversion.toLogicalType(readType),
                readType.getFieldCount(),
                query.shape.primaryKey().stream()
                    .map(column -> readType.getFieldIndex(query.paths.get(column).get(0)))
                    .toList());
    keyFilter = binding.filter == null ? null : ExactFilters.onKey(binding.filter, query.table);
    keyCondition = binding.onColumns(keyFilter);
    flinkRow = binding.newFlinkRow();
    shaping = areRows ? binding.newShaping() : UnaryOperator.identity();
  }

  /** Whether the record's key can ever show. Reads may garble the records of other keys. */
  boolean isWanted(KeyValue record) {
    return keyCondition == null || keyCondition.test(record.value());
  }

  boolean isShown(KeyValue record) {
    return record.isAdd() && binding.shows(record.value());
  }

  /** Whether a replica keeps this fold. */
  boolean isKept(KeyValue fold) {
    return !areRows || isShown(fold);
  }

  /** The record as a state, valid until the next call. */
  RowData of(KeyValue record) {
    InternalRow value = record.value();
    value.setRowKind(record.isAdd() ? RowKind.INSERT : record.valueKind());
    return shaping.apply(flinkRow.replace(value));
  }

  Function<RowData, @Nullable RowData> newView() {
    if (areRows) {
      return state -> state;
    }
    UnaryOperator<RowData> shaped = binding.newShaping();
    return state -> {
      InternalRow row = new FlinkRowWrapper(state);
      return row.getRowKind().isAdd() && binding.shows(row) ? shaped.apply(state) : null;
    };
  }
}
