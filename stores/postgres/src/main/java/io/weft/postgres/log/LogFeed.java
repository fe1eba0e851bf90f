package io.weft.postgres.log;

import io.weft.core.port.Buckets;
import io.weft.core.port.TableFeed;
import io.weft.core.row.RowShape;
import io.weft.postgres.Link;
import io.weft.postgres.read.PostgresQuery;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Optional;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A table whose changes come from logical replication, through a temporary slot.
 *
 * @param publication null for the smallest that covers the table
 */
public record LogFeed(PostgresQuery query, @Nullable String publication) implements TableFeed {
  public LogFeed {
    if (query.shape().primaryKey().isEmpty()) {
      throw new ValidationException(
          "Cannot use 'weft.follow-log' on "
              + query.name()
              + ": a cache finds a changed row by its primary key. Declare one.");
    }
  }

  @Override
  public String name() {
    return query.name();
  }

  @Override
  public RowShape shape() {
    return query.shape();
  }

  @Override
  public boolean followsChanges() {
    return true;
  }

  @Override
  public Optional<Buckets> buckets() {
    return Optional.empty();
  }

  @Override
  public Cursor open(Buckets.Range buckets) throws IOException {
    Link opened = null;
    try {
      opened = query.table().server().connect();
      Cursor cursor = new LogCursor(query, publication, opened);
      opened = null;
      return cursor;
    } catch (SQLException e) {
      throw query.failure(e);
    } finally {
      IOUtils.closeQuietly(opened);
    }
  }
}
