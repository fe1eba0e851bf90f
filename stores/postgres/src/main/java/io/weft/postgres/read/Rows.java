package io.weft.postgres.read;

import io.weft.postgres.Link;
import java.io.Closeable;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.util.IOUtils;

/**
 * The rows of one statement, and so of one moment, fetched a few megabytes at a time on a
 * connection of their own.
 */
final class Rows implements Closeable {
  private static final int FIRST_FETCH = 16;
  private static final long FETCH_BYTES = 4 << 20;

  /** The driver's arrays for one value. */
  private static final int BYTES_PER_FIELD = 32;

  private final PostgresQuery query;
  private final Link link;
  private final Select select;
  private final ResultSet result;
  private int fetch;
  private int rows;
  private long bytes;

  /**
   * Reads the first {@code columns} of the query's shape, for at most {@code limit} rows of a
   * slice.
   */
  Rows(PostgresQuery query, int columns, Filter slice, long limit) throws IOException {
    this.query = query;
    this.fetch = Math.min(FIRST_FETCH, query.fetchSize);
    Link opened = null;
    try {
      // A selective filter can keep the server silent for long.
      link = opened = query.table.server().connect(Map.of("socketTimeout", "0"));
      select = query.bind(link, columns);
      List<String> parameters = new ArrayList<>();
      String sql =
          select.sql(slice.sql(select.table(), parameters))
              + (limit == Long.MAX_VALUE ? "" : " LIMIT " + limit);
      link.connection().setAutoCommit(false);
      PreparedStatement statement = link.prepare(sql, select.parametersAfter(parameters));
      statement.setFetchSize(fetch);
      result = link.call(statement::executeQuery);
      opened = null;
    } catch (SQLException e) {
      throw query.failure(e);
    } finally {
      IOUtils.closeQuietly(opened);
    }
  }

  /** Fills {@code row} with the next one, if there is one. */
  boolean next(GenericRowData row) throws IOException {
    try {
      if (!(rows < fetch ? result.next() : fetchMore())) {
        return false;
      }
      rows++;
      bytes += select.read(result, row) + (row.getArity() + 1L) * BYTES_PER_FIELD;
      return true;
    } catch (SQLException e) {
      throw query.failure(e);
    }
  }

  private boolean fetchMore() throws SQLException {
    fetch =
        (int)
            Math.max(
                1, Math.min(Math.min(query.fetchSize, 8L * fetch), FETCH_BYTES * rows / bytes));
    rows = 0;
    bytes = 0;
    result.setFetchSize(fetch);
    return link.call(result::next);
  }

  @Override
  public void close() {
    link.close();
  }
}
