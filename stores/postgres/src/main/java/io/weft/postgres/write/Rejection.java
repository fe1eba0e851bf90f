package io.weft.postgres.write;

import static java.util.stream.Collectors.joining;

import io.weft.postgres.Link;
import io.weft.postgres.Sql;
import io.weft.postgres.table.Column;
import io.weft.postgres.table.TableName;
import io.weft.postgres.type.ServerType;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Names the key, the column and the cause of a row that cannot be stored. */
record Rejection(TableName table, List<Input> key) {
  /** The server's length of a varchar counts this much more than its characters. */
  private static final int LENGTH_HEADER = 4;

  /** Whether some rows are at fault, rather than the statement or the server. */
  static boolean isAboutRows(SQLException failure) {
    // Two keys that the server takes for one; data; constraints; a view's check; sizes; a trigger's
    // exception.
    return Stream.of("21", "22", "23", "44", "54", "P0")
        .anyMatch(String.valueOf(failure.getSQLState())::startsWith);
  }

  /** The server's own report, which a batch of statements holds as its cause. */
  static Optional<ServerErrorMessage> reportOf(SQLException failure) {
    return ExceptionUtils.findThrowable(failure, PSQLException.class)
        .map(PSQLException::getServerErrorMessage);
  }

  /**
   * Refuses a text that is too long. The server would cut it short without a word, if only spaces
   * went.
   */
  void checkLengths(Dml dml, List<Change> changes) throws IOException {
    for (Input input : dml.inputs()) {
      ServerType type = input.column().serverType();
      if (!type.is("varchar") || type.array() || type.modifier() < 0) {
        continue;
      }
      for (Change change : changes) {
        if (input.source().of(change) instanceof BinaryStringData text
            && text.numChars() > type.modifier() - LENGTH_HEADER) {
          throw of(
              change,
              List.of(input.column().stored().name()),
              "a text of " + text.numChars() + " characters is too long for " + type.shown(),
              null);
        }
      }
    }
  }

  /** The error for a change that the server has rejected on its own. */
  IOException of(Change change, Dml dml, SQLException failure, Link link) throws SQLException {
    ServerErrorMessage report = reportOf(failure).orElse(null);
    List<String> columns = report == null ? List.of() : columnsIn(report, link);
    String cause =
        report == null
            ? failure.getMessage()
            : report.getMessage()
                + (report.getDetail() == null ? "" : ". " + Column.shorten(report.getDetail()));
    return of(
        change,
        columns.isEmpty() ? unfit(change, dml, link) : columns,
        String.valueOf(cause),
        failure);
  }

  IOException of(
      Change change, List<String> columns, String cause, @Nullable SQLException failure) {
    String row =
        key.isEmpty()
            ? "a row"
            : key.stream()
                .map(input ->
                    input.column().declared().getName()
                        + "="
                        + Column.shorten(String.valueOf(input.text(change))))
                .collect(joining(", ", "key (", ")"));
    String where =
        columns.isEmpty() ? "" : "in column " + Sql.list(columns, name -> "`" + name + "`") + ", ";
    return new IOException("Cannot write " + row + " to " + table + ": " + where + cause, failure);
  }

  private static List<String> columnsIn(ServerErrorMessage report, Link link) throws SQLException {
    if (report.getColumn() != null) {
      return List.of(report.getColumn());
    }
    if (report.getConstraint() == null || report.getSchema() == null || report.getTable() == null) {
      return List.of();
    }
    return link
        .query(
            """
            SELECT a.attname FROM pg_constraint c, pg_attribute a
            WHERE c.conrelid = to_regclass(?::text) AND c.conname = ? AND a.attrelid = c.conrelid AND a.attnum = ANY(c.conkey)
            """,
            new TableName(report.getSchema(), report.getTable()).quoted(),
            report.getConstraint())
        .stream()
        .map(row -> row.get(0))
        .toList();
  }

  /** The first column whose value the server cannot take for its type. Its report does not say. */
  private static List<String> unfit(Change change, Dml dml, Link link) throws SQLException {
    for (Input input : dml.inputs()) {
      String text = input.text(change);
      ServerType type = input.column().serverType();
      try {
        // A cast cuts a long text short where an assignment fails, so the two casts then differ.
        String same = "SELECT (?::%s)::text = (?::%s)::text".formatted(type.shown(), type.cast());
        if (text != null
            && link.value(same, text, text).equals("f")
            && (type.is("bpchar") || type.isText())) {
          return List.of(input.column().stored().name());
        }
      } catch (SQLException e) {
        if (!isAboutRows(e)) {
          throw e;
        }
        return List.of(input.column().stored().name());
      }
    }
    return List.of();
  }
}
