package io.weft.postgres.log;

import java.io.Serializable;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a table's changelog is read.
 *
 * @param lsn where {@link Start#SPECIFIC_OFFSET} starts
 * @param slot null for a name of its own
 * @param publication null for the smallest that covers the table
 * @param chunkRows the size of the snapshot's first chunks
 * @param ignoresTruncate whether to go on when rows come or go that the log does not list
 */
public record LogOptions(
    Start start,
    long lsn,
    @Nullable String slot,
    @Nullable String publication,
    int chunkRows,
    boolean ignoresTruncate)
    implements Serializable {

  /** The values of {@code scan.startup.mode}. */
  public enum Start {
    /** The table's rows, then its changes. */
    INITIAL,
    /** The changes from now on. */
    LATEST_OFFSET,
    /** The changes that an existing slot holds. */
    COMMITTED_OFFSET,
    /** Those of them that were committed from a given position on. */
    SPECIFIC_OFFSET;

    public boolean adoptsSlot() {
      return this == COMMITTED_OFFSET || this == SPECIFIC_OFFSET;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }
}
