package io.weft.core.store;

import io.weft.core.row.Key;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * A local copy of a table's rows, built by a {@link StoreBuilder}. Any thread may {@link #find},
 * and never waits. One writer calls the rest; once a call of its has failed, the store still serves
 * its last commit but takes no more changes.
 */
public interface RowStore extends Closeable {
  /**
   * The rows of a join key at the last commit. They stay valid for ever, and must not be changed.
   *
   * @return null if the store was closed meanwhile
   */
  @Nullable List<RowData> find(Key key) throws IOException;

  /** Whether {@link #findAll} is worth its keys' wait for each other. */
  default boolean gainsFromBatches() {
    return false;
  }

  /** Answers these keys, or as many of them as are quicker to find together. */
  default void findAll(Finds finds) {}

  /**
   * Stages a row from a {@link io.weft.core.row.RowEncoder}, whose join key is not NULL.
   *
   * @param id the primary key, whose earlier row goes; empty in a table that has none
   * @throws Budget.Exceeded if there is no room
   */
  void put(Key id, BinaryRowData row) throws IOException;

  /**
   * The writer's own view of a primary key's row, staged changes included, in a store whose rows
   * are found by that key. It stays valid, and must not be changed.
   */
  @Nullable BinaryRowData get(Key id) throws IOException;

  /**
   * Writes a row over the one that {@link #get} has just returned, if that can be done in place. It
   * leaves nothing to commit or reclaim, but changes the rows that were handed out: only for a
   * store that no one calls {@link #find} on.
   *
   * @return false if nothing was done
   */
  default boolean overwrite(BinaryRowData held, BinaryRowData row) {
    return false;
  }

  void remove(Key id) throws IOException;

  /** Shows all staged changes at once, and reclaims the space of the rows that they replace. */
  void commit() throws IOException;

  /** The number of rows, staged changes included. */
  long rows();

  /** Whether the rows are on disk. */
  boolean isSpilled();

  /** How many lookups went to disk. Any thread may ask. */
  default long diskReads() {
    return 0;
  }

  /** Whether so much has changed that a store built anew would be clearly smaller and faster. */
  default boolean isWorn() {
    return false;
  }

  /**
   * Takes a part of the memory that is free now for hot rows. Called at most once, between commits.
   */
  default void useSpareMemory() {}

  @Override
  void close();
}
