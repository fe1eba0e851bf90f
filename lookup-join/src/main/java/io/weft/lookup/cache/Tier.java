package io.weft.lookup.cache;

import io.weft.core.port.Commit;
import io.weft.core.port.Delta;
import io.weft.core.row.Key;
import io.weft.core.store.Finds;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** One way to answer a cache's lookups. Any thread may look up; one thread refreshes and closes. */
interface Tier extends AutoCloseable {
  /**
   * The rows of a key, which has these values, if they are here; null if they must be fetched, or
   * this tier was closed.
   */
  @Nullable List<RowData> find(Key key, RowData values) throws IOException;

  default boolean gainsFromBatches() {
    return false;
  }

  /** Answers those of the keys that are quicker to find together. */
  default void findAll(Finds finds) {}

  /** Asks the store. Null if this tier does not, and {@link #find} is to be tried again. */
  @Nullable CompletableFuture<List<RowData>> fetch(Probe probe);

  /** The commit that lookups see, or null if each sees the store's latest. */
  @Nullable Commit commit();

  /** Moves to a later commit, or returns false if the tier must be built anew. */
  boolean advance(Delta delta) throws IOException;

  long rows();

  long diskReads();

  @Override
  void close();
}
