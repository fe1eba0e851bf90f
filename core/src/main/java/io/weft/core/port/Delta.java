package io.weft.core.port;

import java.io.IOException;

/** The way from one commit of a table to a later one, in the best form that its store can give. */
public sealed interface Delta {
  /** The commit that it leads to. */
  Commit commit();

  /** No row differs. The commit may still be a later one, as after a compaction. */
  record Unchanged(Commit commit) implements Delta {}

  /** Whole rows and deletes. Applied in order, they give the table at the commit. */
  record Upserts(Commit commit, long estimatedRows, Changes changes) implements Delta {}

  /**
   * Rows of which only the primary key counts, repeats allowed. Every key that differs is among
   * them, and a {@link KeyReader} has its row.
   */
  record Keys(Commit commit, long estimatedRows, TableFeed.Part keys) implements Delta {}

  /** Anything may differ: start again from a snapshot. */
  record Reset(Commit commit, String reason) implements Delta {}

  /** Changes in the order in which they apply. */
  @FunctionalInterface
  interface Changes {
    void read(ChangeSink sink) throws IOException;
  }
}
