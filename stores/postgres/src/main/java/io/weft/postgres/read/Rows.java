package io.weft.postgres.read;

import io.weft.postgres.Link;
import io.weft.postgres.Retrying;
import java.io.Closeable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.util.IOUtils;

/** The rows of one statement, and so of one moment, on a connection of their own. */
final class Rows implements Closeable {
  private final PostgresQuery query;
  private final Link link;
  private final Fetch fetch;

  /**
   * Reads the first {@code columns} of the query's shape, for at most {@code limit} rows of a
   * slice.
   */
  Rows(PostgresQuery query, int columns, Filter slice, long limit) throws IOException {
    this(
        query,
        link -> query.bind(link, columns),
        slice,
        limit == Long.MAX_VALUE ? "" : " LIMIT " + limit);
  }

  /** Reads a slice of what {@code binding} selects, by a statement that ends in {@code tail}. */
  Rows(PostgresQuery query, Retrying.Work<Select> binding, Filter slice, String tail)
      throws IOException {
    this(query, connect(query), binding, slice, tail);
  }

  /** The same on a link that is open, and that it closes. */
  Rows(PostgresQuery query, Link link, Retrying.Work<Select> binding, Filter slice, String tail)
      throws IOException {
    this.query = query;
    this.link = link;
    Link opened = link;
    try {
      Select select = binding.run(link);
      List<String> parameters = new ArrayList<>();
      String sql = select.sql(slice.sql(select.table(), parameters)) + tail;
      link.connection().setAutoCommit(false);
      // A selective filter can keep the server silent for long.
      link.liftTimeout();
      fetch = query.fetch(link, select, sql, select.parametersAfter(parameters));
      opened = null;
    } catch (SQLException e) {
      throw query.failure(e);
    } finally {
      IOUtils.closeQuietly(opened);
    }
  }

  static Link connect(PostgresQuery query) throws IOException {
    try {
      return query.table.server().connect();
    } catch (SQLException e) {
      throw query.failure(e);
    }
  }

  /** Fills {@code row} with the next one, if there is one. */
  boolean next(GenericRowData row) throws IOException {
    try {
      return fetch.next(row);
    } catch (SQLException e) {
      throw query.failure(e);
    }
  }

  @Override
  public void close() {
    link.close();
  }
}
