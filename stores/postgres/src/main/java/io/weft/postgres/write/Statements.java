package io.weft.postgres.write;

import io.weft.core.group.Aggregate;
import io.weft.core.group.Group;
import io.weft.core.group.PlainTable;
import io.weft.core.group.WideTable;
import io.weft.postgres.Dialect;
import io.weft.postgres.Link;
import io.weft.postgres.Sql;
import io.weft.postgres.table.Binding;
import io.weft.postgres.table.Column;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.table.StoredColumn;
import io.weft.postgres.type.ServerType;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Translates the merge rule and the write mode into the statements that a batch needs, in the order
 * in which they run.
 */
final class Statements {
  private final WideTable table;
  private final Binding binding;
  private final Inputs inputs;
  private final WriteMode mode;
  private final Dialect dialect;

  Statements(WideTable table, Binding binding, Inputs inputs, WriteMode mode) {
    this.table = table;
    this.binding = binding;
    this.inputs = inputs;
    this.mode = mode;
    this.dialect = binding.declared().server().dialect();
  }

  /** Lets the dialect refuse what these statements would write. */
  void check(Link link) throws SQLException {
    boolean wide = binding.declared().wide() != null;
    List<StoredColumn> written = new ArrayList<>(mode.replaces() ? uncovered() : List.of());
    Inputs.namesOf(table, wide)
        .forEach(name -> binding.stored().column(name).ifPresent(written::add));
    List<List<Column>> sequences =
        IntStream.range(0, table.groups().size())
            .mapToObj(group -> columnsOf(ownSequence(group)))
            .toList();
    dialect.checkWrite(link, binding.stored(), written, sequences);
    List<Column> aggregated =
        IntStream.range(0, table.groups().size())
            .mapToObj(group -> columnsOf(inputs.values(group)))
            .flatMap(List::stream)
            .filter(column -> table.aggregates().containsKey(column.declared().getName()))
            .toList();
    if (!aggregated.isEmpty()) {
      dialect.checkAggregates(link, aggregated);
    }
  }

  List<Dml> all() throws IOException {
    return binding.declared().wide() == null ? plain() : wide();
  }

  /**
   * A change to every group takes one statement where the dialect can, which spares the server a
   * version of the row for each further group.
   */
  private List<Dml> wide() {
    List<Part> parts = IntStream.range(0, table.groups().size()).mapToObj(this::part).toList();
    boolean together = parts.size() > 1 && dialect.guardsColumns();
    Predicate<Change> whole = change -> together && change.changesAll();
    List<Dml> all = new ArrayList<>();
    if (together) {
      all.add(upsertAll(parts, whole));
    }
    for (int i = 0; i < parts.size(); i++) {
      int group = i;
      Part part = parts.get(group);
      Predicate<Change> alone = change -> change.changes(group) && !whole.test(change);
      all.add(
          table.aggregates(table.groups().get(group))
              ? upsertAll(List.of(part), alone)
              : upsert(group, part.values, part.sequence, alone));
    }
    return all;
  }

  /** What a change to a wide table's group writes, and which of that orders it. */
  private record Part(List<Input> values, List<Input> sequence) {}

  /** A delete is an upsert of NULLs that keeps its sequence in the hidden columns. */
  private Part part(int group) {
    List<Input> sequence = inputs.sequence(group, DeclaredTable::hidden);
    return new Part(concat(inputs.values(group), sequence), sequence);
  }

  private Dml upsertAll(List<Part> parts, Predicate<Change> concerns) {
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

  private List<Dml> plain() throws IOException {
    int marker = table.groups().indexOf(PlainTable.REMOVAL);
    int groups = marker < 0 ? table.groups().size() : marker;
    boolean deletes = !table.key().isEmpty() && mode.removal() != WriteMode.Removal.IGNORED;
    boolean removes =
        switch (mode.removal()) {
          case IF_COVERED -> uncovered().isEmpty();
          case ALWAYS -> true;
          case NEVER, IGNORED -> false;
        };
    List<Dml> all = new ArrayList<>();
    if (deletes && removes) {
      all.add(delete(change -> change.setsNothing() || (marker >= 0 && change.deletes(marker))));
    }
    for (int i = 0; i < groups; i++) {
      int group = i;
      List<Input> values = inputs.values(group);
      // Of several groups, the row stays while any is newer than the delete.
      if (deletes && !values.isEmpty() && (!removes || groups > 1)) {
        all.add(clear(group));
      }
      all.add(upsert(group, values, ownSequence(group), change -> change.sets(group)));
    }
    return all;
  }

  private Dml upsert(
      int group, List<Input> values, List<Input> sequence, Predicate<Change> concerns) {
    return insert(values, onConflict(group, values, sequence), concerns);
  }

  private Dml insert(List<Input> values, String onConflict, Predicate<Change> concerns) {
    List<Input> all = concat(inputs.key, values);
    List<StoredColumn> reset =
        mode.replaces() && !dialect.setsUnlistedColumns() ? uncovered() : List.of();
    boolean perRow = !dialect.unnests(columnsOf(all)) || !reset.isEmpty();
    String source =
        perRow
            ? "VALUES ("
                + Sql.list(all, Statements::single)
                + ", DEFAULT".repeat(reset.size())
                + ")"
            : "SELECT " + Sql.list(all, Statements::unnested);
    String rest =
        " AS old (%s) %s%s"
            .formatted(
                Sql.quoteAll(
                    Stream.concat(columnsOf(all).stream().map(Column::stored), reset.stream())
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
      uncovered().forEach(column -> set.add(Sql.quote(column.name())));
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
        columnsOf(sequence),
        sequence.stream().map(input -> "excluded." + input.column().quoted()).toList());
  }

  /** The condition under which a value replaces the stored minimum or maximum. */
  private String guard(Column column, Aggregate function) {
    return "(old.%1$s IS NULL OR %2$s %3$s excluded.%1$s)"
        .formatted(column.quoted(), dialect.stored(column), function.keepsGreater() ? "<" : ">");
  }

  private Dml delete(Predicate<Change> concerns) throws IOException {
    List<List<Input>> guards =
        IntStream.range(0, table.groups().size()).mapToObj(this::ownSequence).toList();
    return byKey(name -> "DELETE FROM " + name + " AS old", "USING", guards, concerns);
  }

  private Dml clear(int group) throws IOException {
    String nulls = Sql.list(inputs.values(group), input -> input.column().quoted() + " = NULL");
    return byKey(
        name -> "UPDATE " + name + " AS old SET " + nulls,
        "FROM",
        List.of(ownSequence(group)),
        change -> change.deletes(group));
  }

  /**
   * A statement on the rows of the changes' keys, where none of these sequences is above the
   * change's.
   */
  private Dml byKey(
      UnaryOperator<String> start,
      String joinWord,
      List<List<Input>> guards,
      Predicate<Change> concerns)
      throws IOException {
    List<Input> all = concat(inputs.key, guards.stream().flatMap(List::stream).toList());
    boolean perRow = !dialect.joinsBatches();
    if (perRow && all.size() > inputs.key.size() + 1) {
      throw new IOException(
          String.format(
              "Cannot delete from %s: a delete would compare the sequence columns %s, and the server locks the table for more than one. Use 'weft.join', or if no delete matters, set 'sink.delete-strategy' = 'IGNORE_DELETE'.",
              binding.stored().name(),
              Sql.list(
                  all.subList(inputs.key.size(), all.size()),
                  input -> "`" + input.column().declared().getName() + "`")));
    }
    if (perRow && all.size() == 1 && dialect.unnests(columnsOf(all))) {
      Column key = all.get(0).column();
      String any = " WHERE old.%s = ANY(?::%s[])".formatted(key.quoted(), key.serverType().cast());
      return new Dml(name -> start.apply(name) + any, all, false, concerns);
    }
    Function<Input, String> value = input -> perRow ? single(input) : "new.v" + all.indexOf(input);
    List<String> conditions = new ArrayList<>();
    inputs.key.forEach(
        input -> conditions.add("old." + input.column().quoted() + " = " + value.apply(input)));
    for (List<Input> sequence : guards) {
      if (!sequence.isEmpty()) {
        conditions.add(dialect.guard(columnsOf(sequence), sequence.stream().map(value).toList()));
      }
    }
    String batch =
        perRow
            ? ""
            : " %s (SELECT %s) AS new"
                .formatted(
                    joinWord,
                    Sql.list(all, input -> unnested(input) + " AS v" + all.indexOf(input)));
    String rest = batch + " WHERE " + String.join(" AND ", conditions);
    return new Dml(name -> start.apply(name) + rest, all, perRow, concerns);
  }

  private List<Input> ownSequence(int group) {
    return inputs.sequence(group, UnaryOperator.identity());
  }

  /** The real table's columns that the insert leaves out, and that a statement could set. */
  private List<StoredColumn> uncovered() {
    List<StoredColumn> rest = new ArrayList<>(binding.stored().columns());
    Inputs.namesOf(table, false)
        .forEach(name -> binding.stored().column(name).ifPresent(rest::remove));
    rest.removeIf(StoredColumn::generated);
    return rest;
  }

  private static String single(Input input) {
    return "?::" + input.column().serverType().cast();
  }

  /** Arrays travel as their text, since unnest would flatten an array of them. */
  private static String unnested(Input input) {
    ServerType type = input.column().serverType();
    return type.array() ? "unnest(?::text[])::" + type.cast() : "unnest(?::" + type.cast() + "[])";
  }

  private static List<Column> columnsOf(List<Input> inputs) {
    return inputs.stream().map(Input::column).toList();
  }

  private static List<Input> concat(List<Input> first, List<Input> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
