package io.weft.postgres.write;

import io.weft.postgres.Dialect;
import io.weft.postgres.Link;
import io.weft.postgres.table.ArrayParameter;
import io.weft.postgres.table.TableName;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One statement of a batch.
 *
 * @param sql gives the text for a table's quoted name
 * @param inputs one per parameter
 * @param perRow whether it runs once for each change. Otherwise each parameter is an array of all
 *     changes' values.
 * @param concerns which changes it is for
 */
record Dml(
    UnaryOperator<String> sql, List<Input> inputs, boolean perRow, Predicate<Change> concerns) {
  boolean inserts() {
    return sql.apply("").startsWith("INSERT");
  }

  /** Binds the changes, and returns what sends them. */
  Link.Call<?> prepare(Link link, Dialect dialect, TableName table, List<Change> changes)
      throws SQLException {
    String text = sql.apply(table.quoted());
    if (!perRow) {
      return link.prepare(text, arraysOf(changes, link, dialect))::execute;
    }
    PreparedStatement statement = link.prepare(text, List.of());
    statement.clearBatch();
    for (Change change : changes) {
      Link.bind(
              statement,
              inputs.stream().<@Nullable String>map(input -> input.text(change)).toList())
          .addBatch();
    }
    return statement::executeBatch;
  }

  /** Row by row: sorted changes lie all over the heap, and each is fetched from it only once. */
  private List<Object> arraysOf(List<Change> changes, Link link, Dialect dialect)
      throws SQLException {
    List<ArrayParameter> arrays =
        inputs.stream()
            .map(input ->
                ArrayParameter.of(input.column(), input.column().serverType().cast(), dialect))
            .toList();
    for (Change change : changes) {
      for (int i = 0; i < inputs.size(); i++) {
        arrays.get(i).add(inputs.get(i).source().of(change));
      }
    }
    return ArrayParameter.finish(arrays, link);
  }
}
