package io.weft.core.port;

import io.weft.core.row.Key;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;

/** A reader that can also read a part of its table whole, for far less than key by key. */
public interface SliceReader extends KeyReader {
  /** Cuts the table into parts that suit its size at this commit, for lookups by these columns. */
  Slices slices(List<Integer> columns, Commit at) throws IOException;

  /**
   * A cut that holds for every commit: all rows of a key lie in one slice, and no row ever moves to
   * another. A key is a row of just the key's columns, none of them NULL. Thread-safe.
   */
  interface Slices {
    /** Whether there is only one slice. */
    boolean isWhole();

    /**
     * Gives a row's slice, in a buffer that the next call reuses. One per thread. It takes deletes
     * too, which hold only the primary key.
     *
     * @param positions where the rows hold the key's columns
     */
    Function<RowData, Key> newFunction(List<Integer> positions);

    /** Roughly how large the key's slice is, where 1 takes a few seconds to read. */
    double sizeOf(RowData key);

    /** The rows of the key's slice. Rows of other slices may come too. */
    TableFeed.Snapshot read(RowData key, Commit at) throws IOException;
  }
}
