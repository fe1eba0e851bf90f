package io.weft.postgres.write;

import io.weft.core.group.Aggregate;
import io.weft.core.group.Group;
import io.weft.core.group.WideTable;
import io.weft.postgres.Dialect;
import io.weft.postgres.Sql;
import io.weft.postgres.table.Column;
import io.weft.postgres.table.StoredColumn;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Writes the merge rule as INSERT … ON CONFLICT. */
final class Upserts {
  private final WideTable table;
  private final Inputs inputs;
  private final WriteMode mode;
  private final Dialect dialect;

  /** What a change to a group writes, and which of that orders it. */
  record Part(List<Input> values, List<Input> sequence) {}

  Upserts(Inputs inputs, WriteMode mode, Dialect dialect) {
    this.table = inputs.table;
    this.inputs = inputs;
    this.mode = mode;
    this.dialect = dialect;
  }

  /** Writes a group whole, or not at all. */
  Dml ofGroup(int group, Part part, Predicate<Change> concerns) {
    return insert(part.values, onConflict(group, part.values, part.sequence), concerns);
  }

  /** Decides for each column by itself: by its group's sequence, or by its aggregate function. */
  Dml byColumn(List<Part> parts, Predicate<Change> concerns) {
    List<Input> values = new ArrayList<>();
    List<String> set = new ArrayList<>();
    Set<String> guards = new LinkedHashSet<>();
    for (Part part : parts) {
      String latest = part.sequence.isEmpty() ? "TRUE" : guard(part.sequence);
      values.addAll(part.values);
      for (Input input : part.values) {
        Aggregate function = table.aggregates().get(input.column().declared().getName());
        String guard = function == null ? latest : guard(input.column(), function);
        guards.add(guard);
        set.add(
            "%1$s = CASE WHEN %2$s THEN excluded.%1$s ELSE old.%1$s END"
                .formatted(input.column().quoted(), guard));
      }
    }
    String update =
        "UPDATE SET " + String.join(", ", set) + " WHERE " + String.join(" OR ", guards);
    return insert(values, onKey() + update, concerns);
  }

  private Dml insert(List<Input> values, String onConflict, Predicate<Change> concerns) {
    List<Input> all = Input.concat(inputs.key, values);
    List<StoredColumn> reset =
        mode.replaces() && !dialect.setsUnlistedColumns() ? inputs.uncovered : List.of();
    boolean perRow = !dialect.unnests(Input.columnsOf(all)) || !reset.isEmpty();
    String source =
        perRow
            ? "VALUES (" + Sql.list(all, Input::single) + ", DEFAULT".repeat(reset.size()) + ")"
            : "SELECT " + Sql.list(all, Input::unnested);
    String rest =
        " AS old (%s) %s%s"
            .formatted(
                Sql.quoteAll(
                    Stream.concat(Input.columnsOf(all).stream().map(Column::stored), reset.stream())
                        .map(StoredColumn::name)
                        .toList()),
                source,
                onConflict);
    return new Dml(name -> "INSERT INTO " + name + rest, all, perRow, concerns);
  }

  private String onConflict(int group, List<Input> values, List<Input> sequence) {
    if (inputs.key.isEmpty()) {
      return "";
    }
    List<String> set =
        new ArrayList<>(values.stream().map(input -> input.column().quoted()).toList());
    if (mode.replaces()) {
      inputs.uncovered.forEach(column -> set.add(Sql.quote(column.name())));
    }
    if (set.isEmpty() || table.groups().get(group).order() == Group.Order.FIRST) {
      return onKey() + "NOTHING";
    }
    String guard = sequence.isEmpty() ? "" : " WHERE " + guard(sequence);
    return onKey() + "UPDATE SET " + Sql.list(set, name -> name + " = excluded." + name) + guard;
  }

  private String onKey() {
    return " ON CONFLICT (" + Sql.list(inputs.key, input -> input.column().quoted()) + ") DO ";
  }

  private String guard(List<Input> sequence) {
    return dialect.guard(
        Input.columnsOf(sequence),
        sequence.stream().map(input -> "excluded." + input.column().quoted()).toList());
  }

  /** The condition under which a value replaces the stored minimum or maximum. */
  private String guard(Column column, Aggregate function) {
    return "(old.%1$s IS NULL OR %2$s %3$s excluded.%1$s)"
        .formatted(column.quoted(), dialect.stored(column), function.keepsGreater() ? "<" : ">");
  }
}
