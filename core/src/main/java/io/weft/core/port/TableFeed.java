package io.weft.core.port;

import io.weft.core.row.RowShape;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A table, projected and filtered: a consistent snapshot, then the changes after it.
 *
 * <p>A feed describes; it does no I/O until it is opened. Every call that reads ends soon after its
 * thread is interrupted.
 */
public interface TableFeed extends Serializable {
  /** Names the table in logs and errors. It holds no secret. */
  String name();

  RowShape shape();

  /**
   * False if the store cannot say what changed, so that a poll which finds any change answers
   * {@link Delta.Reset}.
   */
  boolean followsChanges();

  /** The table's buckets, where it has a fixed number and the rows hold their columns. */
  Optional<Buckets> buckets();

  /** Opens a cursor that delivers at least the rows of these {@link #buckets()}. */
  Cursor open(Buckets.Range buckets) throws IOException;

  /** Used by one thread at a time. */
  interface Cursor extends Closeable {
    Commit latest() throws IOException;

    /** The table as it is now. Its parts can be read more than once. */
    Snapshot snapshot() throws IOException;

    /** What has happened to the table between {@code since} and now, in whole commits. */
    Delta changes(Commit since) throws IOException;

    /** The event time up to which the last commit given is complete, where its writer says so. */
    default OptionalLong watermark() {
      return OptionalLong.empty();
    }
  }

  /**
   * The rows of one commit.
   *
   * @param estimatedRows roughly the number of rows before the filter, or 0 if unknown
   * @param parts hold each row once, and may be read by different threads at the same time
   */
  record Snapshot(Commit commit, long estimatedRows, List<Part> parts) {}

  /** Some rows of a table. */
  @FunctionalInterface
  interface Part {
    void read(RowSink rows) throws IOException;
  }
}
