package io.weft.postgres.write;

import io.weft.core.group.Group;
import io.weft.core.group.WideTable;
import io.weft.core.row.Ordering;
import io.weft.postgres.table.Column;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.table.StoredColumn;
import io.weft.postgres.table.StoredTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;

/** The columns that a writer fills, bound to the real table. */
final class Inputs {
  /** In the order of the server's index, so that all writers of the table sort alike. */
  final List<Input> key = new ArrayList<>();

  final Comparator<Change> keyOrder;

  /** The real table's columns that the insert leaves out, and that a statement could set. */
  final List<StoredColumn> uncovered;

  final WideTable table;
  private final Map<String, Column> columns = new HashMap<>();

  Inputs(WideTable table, StoredTable stored, List<Column> bound, List<String> indexOrder) {
    this.table = table;
    Set<StoredColumn> covered = bound.stream().map(Column::stored).collect(Collectors.toSet());
    uncovered =
        stored.columns().stream()
            .filter(column -> !column.generated() && !covered.contains(column))
            .toList();
    bound.forEach(column -> columns.put(column.declared().getName(), column));
    Comparator<RowData> order = null;
    List<String> names = new ArrayList<>(table.key());
    names.sort(Comparator.comparingInt(name -> indexOrder.indexOf(column(name).stored().name())));
    for (String name : names) {
      Column column = column(name);
      int at = table.key().indexOf(name);
      RowData.FieldGetter getter = RowData.createFieldGetter(column.type(), at);
      key.add(new Input(column, change -> getter.getFieldOrNull(change.key)));
      Comparator<RowData> next =
          Ordering.of(column.type(), at)
              .orElse(
                  Comparator.comparing(row ->
                      column.codec().print(Objects.requireNonNull(getter.getFieldOrNull(row)))));
      order = order == null ? next : order.thenComparing(next);
    }
    keyOrder =
        order == null
            ? Comparator.comparingInt(_ -> 0)
            : Comparator.comparing(change -> change.key, order);
  }

  /** The names of all that {@code table} writes. */
  static List<String> namesOf(WideTable table, boolean hidden) {
    List<String> names = new ArrayList<>(table.key());
    for (Group group : table.groups()) {
      names.addAll(group.columns());
      group.sequence().stream().filter(_ -> hidden).map(DeclaredTable::hidden).forEach(names::add);
    }
    return names;
  }

  /** A group's columns, which are NULL where it is deleted. */
  List<Input> values(int group) {
    List<String> names = table.groups().get(group).columns();
    return IntStream.range(0, names.size())
        .mapToObj(at -> {
          Input.Source part = inPart(group, at, names.get(at));
          return new Input(
              column(names.get(at)), change -> change.sets(group) ? part.of(change) : null);
        })
        .toList();
  }

  /** A group's sequence, also where it is deleted, for the columns that {@code storedAs} names. */
  List<Input> sequence(int group, UnaryOperator<String> storedAs) {
    List<String> names = table.groups().get(group).sequence();
    return IntStream.range(0, names.size())
        .mapToObj(at ->
            new Input(column(storedAs.apply(names.get(at))), inPart(group, at, names.get(at))))
        .toList();
  }

  /** A group's sequence, for its own columns. */
  List<Input> sequence(int group) {
    return sequence(group, UnaryOperator.identity());
  }

  private Input.Source inPart(int group, int at, String name) {
    RowData.FieldGetter getter = RowData.createFieldGetter(column(name).type().copy(true), at);
    return change -> change.value(group, getter);
  }

  private Column column(String name) {
    return Objects.requireNonNull(columns.get(name), name);
  }
}
