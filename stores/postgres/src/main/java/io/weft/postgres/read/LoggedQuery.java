package io.weft.postgres.read;

import io.weft.core.filter.RowTest;
import io.weft.postgres.Link;
import io.weft.postgres.Sql;
import io.weft.postgres.table.Column;
import io.weft.postgres.table.StoredTable;
import java.io.Closeable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** A query for a reader that gets whole rows from a log, and joins them to a scan in key order. */
public final class LoggedQuery {
  private final PostgresQuery query;
  private final Select filtered;
  private final Sieve sieve;

  /** Checks the query against the real table. */
  public LoggedQuery(PostgresQuery query, Link link) throws SQLException, IOException {
    this.query = query;
    this.filtered = query.bind(link, query.shape.selected());
    this.sieve = query.sieved(filtered).sieve();
  }

  public StoredTable table() {
    return filtered.table().stored();
  }

  /** The selected columns, then those that only decide whether a row shows. */
  public List<Column> columns() {
    return sieve.columns();
  }

  /** The selected columns of a row, or null if the query does not show it. */
  public @Nullable RowData show(RowTest.Fields<IOException> image) throws IOException {
    if (!sieve.passes(image)) {
      return null;
    }
    GenericRowData row = new GenericRowData(filtered.columns().size());
    for (int i = 0; i < row.getArity(); i++) {
      row.setField(i, image.at(i));
    }
    return row;
  }

  /** Starts to read the rows that show in a slice, in the server's order of {@code key}. */
  public Sorted scan(Filter slice, List<Column> key) throws IOException {
    List<Column> columns = Stream.concat(filtered.columns().stream(), key.stream()).toList();
    Select select =
        new Select(
            filtered.table(),
            filtered.from(),
            columns,
            filtered.conditions(),
            filtered.parameters(),
            Sieve.of(filtered.table(), columns, List.of()));
    String order = " ORDER BY " + Sql.list(key, Column::quoted);
    return new Sorted(new Rows(query, link -> select, slice, order), columns.size());
  }

  /** Rows of one moment, which has passed when {@link #scan} returns. */
  public static final class Sorted implements Closeable {
    private final Rows rows;
    private final int arity;

    private Sorted(Rows rows, int arity) {
      this.rows = rows;
      this.arity = arity;
    }

    /** The next row's selected columns, followed by its key's; null at the end. */
    public @Nullable GenericRowData next() throws IOException {
      GenericRowData row = new GenericRowData(arity);
      return rows.next(row) ? row : null;
    }

    @Override
    public void close() {
      rows.close();
    }
  }
}
