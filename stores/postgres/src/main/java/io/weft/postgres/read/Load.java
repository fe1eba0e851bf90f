package io.weft.postgres.read;

import io.weft.core.port.RowSink;
import io.weft.core.port.TableFeed;
import io.weft.postgres.Link;
import java.io.Closeable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** All rows of a query. The connection that checks the query also serves the first read. */
final class Load implements TableFeed.Part, Closeable {
  private final PostgresQuery query;
  private final Select select;
  private final long estimatedRows;
  private final AtomicReference<@Nullable Link> unused = new AtomicReference<>();

  Load(PostgresQuery query) throws IOException {
    this.query = query;
    Link link = Rows.connect(query);
    try {
      select = query.bind(link);
      estimatedRows =
          Long.parseLong(
              link.value(
                  "SELECT greatest(0, reltuples)::int8 FROM pg_class WHERE oid = ?::oid",
                  Long.toString(select.table().stored().oid())));
      unused.set(link);
    } catch (SQLException e) {
      throw query.failure(e);
    } finally {
      if (!isConnected()) {
        link.close();
      }
    }
  }

  long estimatedRows() {
    return estimatedRows;
  }

  boolean isConnected() {
    return unused.get() != null;
  }

  @Override
  public void read(RowSink sink) throws IOException {
    GenericRowData row = new GenericRowData(select.columns().size());
    Link link = unused.getAndSet(null);
    try (Rows rows =
        link == null
            ? new Rows(query, row.getArity(), Filter.Raw.EVERYTHING, Long.MAX_VALUE)
            : new Rows(query, link, same -> select, Filter.Raw.EVERYTHING, "")) {
      while (rows.next(row)) {
        sink.accept(row);
      }
    }
  }

  /** Gives up the connection, unless a read has it. A later read opens its own. */
  @Override
  public void close() {
    IOUtils.closeQuietly(unused.getAndSet(null));
  }
}
