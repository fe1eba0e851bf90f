package io.weft.paimon.read;

import io.weft.core.port.ChangeSink;
import io.weft.paimon.Masks;
import io.weft.paimon.WideLayout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.columnar.ColumnarRow;
import org.apache.paimon.flink.FlinkRowData;
import org.apache.paimon.flink.FlinkRowDataWithBlob;
import org.apache.paimon.flink.FlinkRowWrapper;
import org.apache.paimon.flink.LogicalTypeConversion;
import org.apache.paimon.options.Options;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.predicate.PredicateVisitor;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.DataField;
import org.jspecify.annotations.Nullable;

/** A query bound to one schema of its table: which columns to read, and how rows are delivered. */
final class Binding {
  private final PaimonQuery query;
  private final FileStoreTable table;

  /** The shape's top-level columns in order, then those that only a condition needs. */
  private final List<String> columns;

  /** What of the query's filter may prune, over the table's row type. */
  final @Nullable Predicate filter;

  /** The filter and the join's visibility, over the columns read. */
  private final @Nullable Predicate condition;

  private final UnaryOperator<InternalRow> masking;

  /** Whether the shape's columns differ from those read, being nested or masked. */
  private final boolean reshaped;

  Binding(PaimonQuery query, FileStoreTable table) throws IOException {
    this.query = query;
    this.table = table;
    Set<String> needed = new LinkedHashSet<>();
    query.paths.forEach(path -> needed.add(path.get(0)));
    if (query.filter != null) {
      needed.addAll(PredicateVisitor.collectFieldNames(query.filter));
    }
    checkUnchanged(needed);
    List<String> stored = table.rowType().getFieldNames();
    Predicate asked = rebind(query.filter, query.table.rowType().getFieldNames(), stored);
    Masks masks = WideLayout.masks(table);
    this.filter = masks.onStored(asked);
    Predicate visible = WideLayout.visibility(table).orElse(null);
    if (visible != null) {
      needed.addAll(PredicateVisitor.collectFieldNames(visible));
    }
    this.columns = masks.withCounts(needed);
    this.masking = masks.over(columns);
    this.condition = rebind(PredicateBuilder.andNullable(asked, visible), stored, columns);
    this.reshaped =
        query.paths.stream()
            .anyMatch(path -> path.size() > 1 || !masks.countsOf(path.get(0)).isEmpty());
  }

  org.apache.paimon.types.RowType readType() {
    return table.rowType().project(columns);
  }

  ReadBuilder newReadBuilder() {
    return table.newReadBuilder().withReadType(readType());
  }

  /** Whether a row that starts with the columns read passes the filter and is visible. */
  boolean shows(InternalRow row) {
    return condition == null || condition.test(masking.apply(row));
  }

  /** A part of the {@link #filter}, over the columns read. */
  @Nullable Predicate onColumns(@Nullable Predicate part) {
    return rebind(part, table.rowType().getFieldNames(), columns);
  }

  /** Turns a row that starts with the columns read into one of the query's shape. */
  UnaryOperator<RowData> newShaping() {
    return reshaped ? flattening() : UnaryOperator.identity();
  }

  /**
   * Reads a split. A retraction, and a row that is filtered out or invisible, comes as a delete.
   *
   * @param pruning lets the read skip rows altogether
   */
  void read(Split split, @Nullable Predicate pruning, ChangeSink sink) throws IOException {
    FlinkRowData flinkRow = newFlinkRow();
    UnaryOperator<RowData> shaping = newShaping();
    BatchRow batchRow =
        reshaped || flinkRow instanceof FlinkRowDataWithBlob ? null : new BatchRow(query.shape);
    try (Records<InternalRow> records =
        new Records<>(newReadBuilder().withFilter(pruning).newRead().createReader(split))) {
      for (InternalRow row; (row = records.next()) != null; ) {
        int position = records.positionInVectors();
        RowData shaped =
            batchRow != null && position >= 0
                ? batchRow.moveTo((ColumnarRow) row, position)
                : shaping.apply(flinkRow.replace(row));
        if (row.getRowKind().isAdd() && shows(row)) {
          sink.upsert(shaped);
        } else {
          sink.delete(shaped);
        }
      }
    }
  }

  FlinkRowData newFlinkRow() {
    Set<Integer> blobs = FlinkRowWrapper.blobFieldIndexes(readType());
    Options options = table.coreOptions().toConfiguration();
    boolean asDescriptor =
        options.get(CoreOptions.BLOB_AS_DESCRIPTOR)
            || options.get(CoreOptions.LOOKUP_CACHE_BLOB_DESCRIPTOR);
    return blobs.isEmpty()
        ? new FlinkRowData(null)
        : new FlinkRowDataWithBlob(null, blobs, asDescriptor);
  }

  /** Nested columns are read whole, as merge engines need them, and picked from afterwards. */
  private UnaryOperator<RowData> flattening() {
    RowType type = LogicalTypeConversion.toLogicalType(readType());
    List<List<RowData.FieldGetter>> getters = new ArrayList<>();
    for (List<String> path : query.paths) {
      List<RowData.FieldGetter> steps = new ArrayList<>();
      LogicalType parent = type;
      for (String name : path) {
        int position = ((RowType) parent).getFieldIndex(name);
        parent = ((RowType) parent).getTypeAt(position);
        steps.add(RowData.createFieldGetter(parent.copy(true), position));
      }
      getters.add(steps);
    }
    GenericRowData flat = new GenericRowData(getters.size());
    int[] tops = query.paths.stream().mapToInt(path -> columns.indexOf(path.get(0))).toArray();
    return row -> {
      InternalRow masked = masking.apply(new FlinkRowWrapper(row));
      for (int i = 0; i < getters.size(); i++) {
        Object value = masked.isNullAt(tops[i]) ? null : row;
        for (RowData.FieldGetter step : getters.get(i)) {
          value = value == null ? null : step.getFieldOrNull((RowData) value);
        }
        flat.setField(i, value);
      }
      return flat;
    };
  }

  private void checkUnchanged(Set<String> needed) throws IOException {
    if (!table.primaryKeys().equals(query.table.primaryKeys())) {
      throw changed("its primary key is now " + table.primaryKeys());
    }
    Optional<String> drift = Drift.between(query.table, table, needed);
    if (drift.isPresent()) {
      throw changed(drift.get());
    }
    // Paimon builds a row type anew for each call.
    var planned = query.table.rowType();
    var stored = table.rowType();
    for (String column : needed) {
      if (!stored.containsField(column)) {
        throw changed("column '" + column + "' is gone");
      }
      DataField now = stored.getField(column);
      if (!flinkType(now).equals(flinkType(planned.getField(column)))) {
        throw changed("column '" + column + "' is now of type " + now.type().asSQLString());
      }
    }
  }

  private static LogicalType flinkType(DataField field) {
    return LogicalTypeConversion.toLogicalType(field.type());
  }

  private IOException changed(String how) {
    return new IOException(
        "Cannot read " + query.name() + " as planned: " + how + ". Submit the job again.");
  }

  private static @Nullable Predicate rebind(
      @Nullable Predicate predicate, List<String> from, List<String> to) {
    int[] mapping = from.stream().mapToInt(to::indexOf).toArray();
    return Optional.ofNullable(predicate)
        .map(given -> PredicateBuilder.transformFieldMapping(given, mapping).orElseThrow())
        .orElse(null);
  }
}
