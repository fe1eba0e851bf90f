package io.weft.core.port;

import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Reads a table's rows by key, in the shape and under the filter of its {@link TableFeed}. */
public interface KeyReader extends Serializable {
  /** Whether the store finds rows by these columns without reading the whole table. */
  boolean findsBy(List<Integer> columns);

  /** How many sessions are worth running side by side on one TaskManager. */
  int sessions();

  Session open(List<Integer> columns) throws IOException;

  /** Used by one thread at a time. */
  interface Session extends Closeable {
    /**
     * Delivers each row of these keys once. Rows of other keys may come too: the caller matches.
     *
     * @param keys distinct rows of just the key's columns
     * @param at the commit to read; a store that keeps no history, or null, reads the latest
     */
    void read(Collection<? extends RowData> keys, @Nullable Commit at, RowSink rows)
        throws IOException;
  }
}
