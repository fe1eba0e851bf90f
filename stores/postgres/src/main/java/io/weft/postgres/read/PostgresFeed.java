package io.weft.postgres.read;

import io.weft.core.port.Buckets;
import io.weft.core.port.Commit;
import io.weft.core.port.Delta;
import io.weft.core.port.TableFeed;
import io.weft.core.row.RowShape;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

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
    return new Reloading(new Load(query));
  }

  /**
   * The load that has checked the query serves the first snapshot. Any other call gives it up, so
   * that no connection is left idle between reloads.
   */
  private final class Reloading implements Cursor {
    private Load load;
    private long looks;

    Reloading(Load first) {
      load = first;
    }

    @Override
    public Commit latest() {
      load.close();
      return look();
    }

    private Commit look() {
      return new Commit(++looks, "", System.currentTimeMillis());
    }

    /** One part, as one statement sees one commit. */
    @Override
    public Snapshot snapshot() throws IOException {
      load = load.isConnected() ? load : new Load(query);
      return new Snapshot(look(), load.estimatedRows(), List.of(load));
    }

    @Override
    public Delta changes(Commit since) {
      looks = Math.max(looks, since.id());
      return new Delta.Reset(latest(), "its refresh is due");
    }

    @Override
    public void close() {
      load.close();
    }
  }
}
