package io.weft.paimon.read;

import io.weft.core.port.KeyReader;
import io.weft.core.port.TableFeed;
import io.weft.core.port.TableHistory;
import io.weft.core.row.RowShape;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.paimon.flink.FlinkConnectorOptions;
import org.apache.paimon.flink.LogicalTypeConversion;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A projection and filter of a Paimon table, as planned. Columns go by name, so that the query can
 * be bound to the table's later schemas.
 */
public final class PaimonQuery implements Serializable {
  private static final long serialVersionUID = 1L;

  final FileStoreTable table;

  /** For each column of the shape, the names that lead to it: more than one if it is nested. */
  final List<List<String>> paths;

  /** Over the planned row type. */
  final @Nullable Predicate filter;

  final RowShape shape;

  /**
   * Plans a query, with no I/O.
   *
   * @param projection paths of positions in the stored row type
   * @param filters those that Paimon would not apply exactly as Flink does are left out
   */
  public PaimonQuery(FileStoreTable table, int[][] projection, List<ResolvedExpression> filters) {
    this.table = table;
    this.paths = new ArrayList<>();
    List<RowType.RowField> fields = new ArrayList<>();
    var stored = table.rowType();
    for (int[] path : projection) {
      add(stored, path, fields);
    }
    List<Integer> primaryKey = new ArrayList<>();
    for (String column : readsOnePartition() ? trimmedKey() : table.primaryKeys()) {
      if (!paths.contains(List.of(column))) {
        add(stored, new int[] {stored.getFieldIndex(column)}, fields);
      }
      primaryKey.add(paths.indexOf(List.of(column)));
    }
    this.shape = new RowShape(new RowType(fields), projection.length, primaryKey);
    List<Predicate> predicates =
        filters.stream().flatMap(each -> ExactFilters.convert(stored, each).stream()).toList();
    this.filter = predicates.isEmpty() ? null : PredicateBuilder.and(predicates);
  }

  /** Whether the query applies this filter, and exactly. */
  public boolean applies(ResolvedExpression expression) {
    return ExactFilters.convert(table.rowType(), expression).isPresent();
  }

  public TableFeed feed() {
    return new PaimonFeed(this);
  }

  /** The history of a table with a primary key. Refuses scan options that it cannot honour. */
  public TableHistory history() {
    ScanOptions.check(table);
    return new PaimonHistory(this);
  }

  public KeyReader keyReader() {
    return new PaimonKeyReader(this);
  }

  String name() {
    return table.fullName();
  }

  /** The positions of these top-level columns in the shape; -1 for those that it lacks. */
  List<Integer> positionsOf(List<String> columns) {
    return columns.stream().map(column -> paths.indexOf(List.of(column))).toList();
  }

  private void add(DataType row, int[] path, List<RowType.RowField> fields) {
    List<String> names = new ArrayList<>();
    DataType type = row;
    boolean nullable = false;
    for (int position : path) {
      var field = ((org.apache.paimon.types.RowType) type).getFields().get(position);
      names.add(field.name());
      type = field.type();
      nullable |= type.isNullable();
    }
    LogicalType logical = LogicalTypeConversion.toLogicalType(type).copy(nullable);
    String name = path.length == 1 ? names.get(0) : names + Arrays.toString(path);
    fields.add(new RowType.RowField(name, logical));
    paths.add(names);
  }

  private List<String> trimmedKey() {
    return table.primaryKeys().stream().filter(c -> !table.partitionKeys().contains(c)).toList();
  }

  /** Within one partition the rest of the primary key is unique, and needs no second index. */
  private boolean readsOnePartition() {
    String partitions = table.options().get(FlinkConnectorOptions.SCAN_PARTITIONS.key());
    if (partitions == null || trimmedKey().isEmpty()) {
      return false;
    }
    String spec = partitions.toLowerCase(Locale.ROOT);
    return spec.equals("max_pt()") || !(spec.contains(";") || spec.contains("_pt()"));
  }
}
