package io.weft.postgres.read;

import io.weft.core.port.Buckets;
import io.weft.core.port.Commit;
import io.weft.core.port.Delta;
import io.weft.core.port.RowSink;
import io.weft.core.port.TableFeed;
import io.weft.core.row.RowShape;
import io.weft.postgres.Link;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.data.GenericRowData;

/**
 * A table without a change feed: every look at it is a new commit, of which anything may differ.
 */
record PostgresFeed(PostgresQuery query) implements TableFeed {
  @Override
  public String name() {
    return query.name();
  }

  @Override
  public RowShape shape() {
    return query.shape;
  }

  @Override
  public boolean followsChanges() {
    return false;
  }

  @Override
  public Optional<Buckets> buckets() {
    return Optional.empty();
  }

  @Override
  public Cursor open(Buckets.Range buckets) throws IOException {
    estimateRows();
    return new Reloading();
  }

  /** Also checks the query against the table. */
  private long estimateRows() throws IOException {
    try (Link link = query.table.server().connect()) {
      long oid = query.bind(link).table().stored().oid();
      return Long.parseLong(
          link.value(
              "SELECT greatest(0, reltuples)::int8 FROM pg_class WHERE oid = ?::oid",
              Long.toString(oid)));
    } catch (SQLException e) {
      throw query.failure(e);
    }
  }

  private void readAll(RowSink sink) throws IOException {
    GenericRowData row = new GenericRowData(shape().type().getFieldCount());
    try (Rows rows = new Rows(query, row.getArity(), Filter.Raw.EVERYTHING, Long.MAX_VALUE)) {
      while (rows.next(row)) {
        sink.accept(row);
      }
    }
  }

  /** It holds no connection, so that nothing is left idle between reloads. */
  private final class Reloading implements Cursor {
    private long looks;

    @Override
    public Commit latest() {
      return new Commit(++looks, "", System.currentTimeMillis());
    }

    /** One part, as one statement sees one commit. */
    @Override
    public Snapshot snapshot() throws IOException {
      return new Snapshot(latest(), estimateRows(), List.of(PostgresFeed.this::readAll));
    }

    @Override
    public Delta changes(Commit since) {
      looks = Math.max(looks, since.id());
      return new Delta.Reset(latest(), "its refresh is due");
    }

    @Override
    public void close() {}
  }
}
