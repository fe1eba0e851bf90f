package io.weft.postgres.write;

import java.io.Serializable;

/**
 * What a write does to the columns that it does not cover.
 *
 * @param replaces whether an insert resets them
 * @param createsPartitions whether a row's missing list partition is created
 */
public record WriteMode(boolean replaces, Removal removal, boolean createsPartitions)
    implements Serializable {
  /**
   * When a delete removes the row of a table without {@code weft.join}. Otherwise it sets the
   * insert's columns to NULL.
   */
  public enum Removal {
    /** If the insert covers every column of the real table. */
    IF_COVERED,
    ALWAYS,
    NEVER,
    /** The writer is given no deletes. */
    IGNORED
  }
}
