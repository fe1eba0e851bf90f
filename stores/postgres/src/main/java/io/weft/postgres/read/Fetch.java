package io.weft.postgres.read;

import io.weft.postgres.Link;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;

/** A statement's rows, fetched a few megabytes at a time. The link must be in a transaction. */
public final class Fetch {
  private static final int FIRST_FETCH = 16;
  private static final long FETCH_BYTES = 4 << 20;

  /** The driver's arrays for one value. */
  private static final int BYTES_PER_FIELD = 32;

  private final Link link;
  private final Select select;
  private final ResultSet result;
  private final int mostRows;
  private int fetch;
  private int rows;
  private long bytes;

  Fetch(Link link, Select select, String sql, List<?> parameters, int mostRows)
      throws SQLException {
    this.link = link;
    this.select = select;
    this.mostRows = mostRows;
    this.fetch = Math.min(FIRST_FETCH, mostRows);
    PreparedStatement statement = link.prepare(sql, parameters);
    statement.setFetchSize(fetch);
    this.result = link.call(statement::executeQuery);
  }

  /** Fills {@code row} with the next one, if there is one. */
  public boolean next(GenericRowData row) throws SQLException, IOException {
    if (!(rows < fetch ? result.next() : fetchMore())) {
      return false;
    }
    rows++;
    bytes += select.read(result, row) + (row.getArity() + 1L) * BYTES_PER_FIELD;
    return true;
  }

  /** Whether the current row passes the statement's sieve. */
  boolean isAdmitted() throws SQLException, IOException {
    return select.admits(result);
  }

  /** The current row's text for one of the statement's further expressions. */
  public String further(int index) throws SQLException {
    return result.getString(select.sieve().columns().size() + index + 1);
  }

  private boolean fetchMore() throws SQLException {
    fetch = (int) Math.max(1, Math.min(Math.min(mostRows, 8L * fetch), FETCH_BYTES * rows / bytes));
    rows = 0;
    bytes = 0;
    result.setFetchSize(fetch);
    return link.call(result::next);
  }
}
