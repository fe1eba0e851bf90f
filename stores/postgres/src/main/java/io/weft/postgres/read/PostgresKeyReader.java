package io.weft.postgres.read;

import static java.util.stream.Collectors.joining;

import io.weft.core.port.Commit;
import io.weft.core.port.KeyReader;
import io.weft.core.port.RowSink;
import io.weft.postgres.Link;
import io.weft.postgres.Sql;
import io.weft.postgres.table.ArrayParameter;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.api.Session;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Reads a batch of keys with one statement, which is the same for a batch of any size. */
record PostgresKeyReader(PostgresQuery query) implements KeyReader {
  @Override
  public boolean findsBy(List<Integer> columns) {
    List<Integer> key = query.shape.primaryKey();
    return !key.isEmpty() && columns.contains(key.get(0));
  }

  @Override
  public int sessions() {
    return query.table.connections();
  }

  @Override
  public Session open(List<Integer> columns) throws IOException {
    Link link = null;
    try {
      link = query.table.server().connect();
      Select select = query.bind(link);
      Session session =
          query.table.server().dialect().filtersPointReads()
              ? new Reads(query, link, select, columns)
              : PointReads.open(query, link, select, columns);
      link = null;
      return session;
    } catch (SQLException e) {
      throw query.failure(e);
    } finally {
      IOUtils.closeQuietly(link);
    }
  }

  static final class Reads implements Session {
    /**
     * The driver holds a whole result. One of more rows than this is read again, piece by piece.
     */
    private static final int MOST_AT_ONCE = 1 << 16;

    private final PostgresQuery query;
    private final Link link;
    private final Select select;
    private final List<KeyMatch> matches = new ArrayList<>();
    private final List<RowData.FieldGetter> getters = new ArrayList<>();
    private final String sql;
    private final GenericRowData row;

    /** Whether a key has at most one row. */
    private final boolean unique;

    Reads(PostgresQuery query, Link link, Select select, List<Integer> columns) {
      this(query, link, select, columns, IntStream.range(0, columns.size()).boxed().toList());
    }

    /** Matches only the {@code used} positions of a key. */
    Reads(
        PostgresQuery query, Link link, Select select, List<Integer> columns, List<Integer> used) {
      this.query = query;
      this.link = link;
      this.select = select;
      this.row = new GenericRowData(select.columns().size());
      for (int i : used) {
        KeyMatch match = KeyMatch.of(select.columns().get(columns.get(i))).orElse(null);
        if (match != null) {
          matches.add(match);
          getters.add(RowData.createFieldGetter(match.column().type(), i));
        }
      }
      this.sql = statement();
      List<String> matched =
          matches.stream()
              .filter(KeyMatch::isDirect)
              .map(match -> match.column().stored().name())
              .toList();
      this.unique = select.table().stored().uniqueKeys().stream().anyMatch(matched::containsAll);
    }

    private String statement() {
      if (matches.isEmpty()) {
        return select.sql("TRUE");
      }
      if (!matches.stream().allMatch(KeyMatch::isDirect)) {
        // OFFSET keeps the planner to one search of the index per key.
        return "SELECT found.* FROM (SELECT DISTINCT %s) AS keys, LATERAL (%s OFFSET 0) AS found"
            .formatted(
                each(", ", i -> "unnest(?::%s[]) AS _weft_%d".formatted(matches.get(i).cast(), i)),
                select.sql(each(" AND ", i -> matches.get(i).condition("keys._weft_" + i))));
      }
      return select.sql(
          matches.size() == 1
              ? "%s = ANY(?::%s[])".formatted(matches.get(0).left(), matches.get(0).cast())
              : "(%s) IN (SELECT %s)"
                  .formatted(
                      Sql.list(matches, KeyMatch::left),
                      Sql.list(matches, match -> "unnest(?::" + match.cast() + "[])")));
    }

    private String each(String separator, IntFunction<String> text) {
      return IntStream.range(0, matches.size()).mapToObj(text).collect(joining(separator));
    }

    @Override
    public void read(Collection<? extends RowData> keys, @Nullable Commit at, RowSink rows)
        throws IOException {
      try {
        List<Object> parameters = select.parametersAfter(arraysOf(keys));
        if (unique) {
          try (ResultSet result = link.call(link.prepare(sql, parameters)::executeQuery)) {
            deliver(result, rows);
          }
        } else if (!readAtOnce(parameters, rows)) {
          readInPieces(parameters, rows);
        }
      } catch (SQLException e) {
        throw query.failure(e);
      }
    }

    /** Returns false, having delivered nothing, if there are too many rows. */
    private boolean readAtOnce(List<Object> parameters, RowSink rows)
        throws SQLException, IOException {
      try (PreparedStatement statement =
          link.connection()
              .prepareStatement(
                  sql, ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_READ_ONLY)) {
        Link.bind(statement, parameters).setMaxRows(MOST_AT_ONCE + 1);
        ResultSet result = link.call(statement::executeQuery);
        if (result.absolute(MOST_AT_ONCE + 1)) {
          return false;
        }
        result.beforeFirst();
        deliver(result, rows);
        return true;
      }
    }

    private void deliver(ResultSet result, RowSink rows) throws SQLException, IOException {
      while (result.next()) {
        if (select.admits(result)) {
          select.read(result, row);
          rows.accept(row);
        }
      }
    }

    private void readInPieces(List<Object> parameters, RowSink rows)
        throws SQLException, IOException {
      link.connection().setAutoCommit(false);
      for (Fetch fetch = query.fetch(link, select, sql, parameters); fetch.next(row); ) {
        if (fetch.isAdmitted()) {
          rows.accept(row);
        }
      }
      link.endTransaction();
    }

    private List<Object> arraysOf(Collection<? extends RowData> keys) throws SQLException {
      List<ArrayParameter> arrays =
          matches.stream()
              .map(match ->
                  ArrayParameter.of(match.column(), match.cast(), query.table.server().dialect()))
              .toList();
      @Nullable Object[] values = new Object[matches.size()];
      for (RowData key : keys) {
        boolean possible = true;
        for (int i = 0; i < values.length; i++) {
          Object value = getters.get(i).getFieldOrNull(key);
          possible &= value != null && matches.get(i).possible().test(value);
          values[i] = value;
        }
        for (int i = 0; possible && i < values.length; i++) {
          arrays.get(i).add(values[i]);
        }
      }
      return ArrayParameter.finish(arrays, link);
    }

    @Override
    public void close() {
      link.close();
    }
  }
}
