package io.weft.postgres.write;

import io.weft.postgres.Dialect;
import io.weft.postgres.Sql;
import io.weft.postgres.table.Column;
import io.weft.postgres.table.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Writes the deletes of a table without {@code weft.join}. */
final class Removals {
  private final TableName table;
  private final Inputs inputs;
  private final Dialect dialect;

  Removals(TableName table, Inputs inputs, Dialect dialect) {
    this.table = table;
    this.inputs = inputs;
    this.dialect = dialect;
  }

  /** Removes whole rows. */
  Dml delete(Predicate<Change> concerns) throws IOException {
    List<List<Input>> guards =
        IntStream.range(0, inputs.table.groups().size()).mapToObj(inputs::sequence).toList();
    return byKey(name -> "DELETE FROM " + name + " AS old", "USING", guards, concerns);
  }

  /** Sets a group's columns to NULL. */
  Dml clear(int group) throws IOException {
    String nulls = Sql.list(inputs.values(group), input -> input.column().quoted() + " = NULL");
    return byKey(
        name -> "UPDATE " + name + " AS old SET " + nulls,
        "FROM",
        List.of(inputs.sequence(group)),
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
    List<Input> all = Input.concat(inputs.key, guards.stream().flatMap(List::stream).toList());
    boolean perRow = !dialect.joinsBatches();
    if (perRow && all.size() > inputs.key.size() + 1) {
      throw new IOException(
          String.format(
              "Cannot delete from %s: a delete would compare the sequence columns %s, and the server locks the table for more than one. Use 'weft.join', or if no delete matters, set 'sink.delete-strategy' = 'IGNORE_DELETE'.",
              table,
              Sql.list(
                  all.subList(inputs.key.size(), all.size()),
                  input -> "`" + input.column().declared().getName() + "`")));
    }
    if (perRow && all.size() == 1 && dialect.unnests(Input.columnsOf(all))) {
      Column key = all.get(0).column();
      String any = " WHERE old.%s = ANY(?::%s[])".formatted(key.quoted(), key.serverType().cast());
      return new Dml(name -> start.apply(name) + any, all, false, concerns);
    }
    Function<Input, String> value = input -> perRow ? input.single() : "new.v" + all.indexOf(input);
    List<String> conditions = new ArrayList<>();
    inputs.key.forEach(
        input -> conditions.add("old." + input.column().quoted() + " = " + value.apply(input)));
    for (List<Input> sequence : guards) {
      if (!sequence.isEmpty()) {
        conditions.add(
            dialect.guard(Input.columnsOf(sequence), sequence.stream().map(value).toList()));
      }
    }
    String batch =
        perRow
            ? ""
            : " %s (SELECT %s) AS new"
                .formatted(
                    joinWord,
                    Sql.list(all, input -> input.unnested() + " AS v" + all.indexOf(input)));
    String rest = batch + " WHERE " + String.join(" AND ", conditions);
    return new Dml(name -> start.apply(name) + rest, all, perRow, concerns);
  }
}
