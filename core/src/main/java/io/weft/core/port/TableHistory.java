package io.weft.core.port;

import io.weft.core.row.RowShape;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The form of a table feed that can be replayed: a keyed table's past commits, one by one, from
 * which a reader derives a {@link ChangeLog}. It describes, and does no I/O until it is started.
 *
 * <p>A key's <em>state</em> is what the store needs to work out its next one. So it may have more
 * columns than the query, and be a row that the query does not show. Its kind is part of it.
 *
 * <p>Readers resume by counting. So whenever a commit is read, and whichever other buckets are read
 * with them, the states of some keys come in the same order.
 */
public interface TableHistory extends Serializable {
  /** Names the table in logs and errors. It holds no secret. */
  String name();

  /** The query's columns. */
  RowType type();

  /** The states, of which a replica keeps the selected columns. */
  RowShape states();

  /** How long to wait when there is no new commit. */
  Duration pollInterval();

  /** Where a reader with no checkpoint begins. */
  Mark start() throws IOException;

  /** No reader will go back before this mark. */
  void release(Mark mark) throws IOException;

  /** How keys were spread when {@link Mark#plan} was made. */
  Optional<Buckets> buckets(String plan);

  /** Opens a cursor at the mark's commit, which delivers at least the keys of these buckets. */
  Cursor open(Mark mark, Buckets.Range buckets) throws IOException;

  /**
   * A place in the history.
   *
   * @param plan what the store decided at the start, and must keep to; only it reads this
   * @param withRows whether the commit's own rows are still to come, before its successors
   */
  record Mark(String plan, Commit commit, boolean withRows) {}

  /** Stands at one commit. Used by one thread. */
  interface Cursor {
    /** False if the store has the before-images itself, so that it never calls {@code seek}. */
    boolean needsReplica();

    /** Gives the query's row for a state, or null. A result is valid until the next call. */
    Function<RowData, @Nullable RowData> newView();

    /** The states at the cursor's commit. */
    void snapshot(RowSink states) throws IOException;

    /** The commit after the cursor's, if it has been made. */
    Optional<Commit> peek() throws IOException;

    /** Moves to the commit that {@link #peek} found, and says what it changes. */
    void advance(Changes changes) throws IOException;
  }

  /** Takes one commit's changes. Rows need be valid only during a call. */
  interface Changes {
    /** Turns to this row's key, which comes once in the commit. False if it is another reader's. */
    boolean seek(RowData key) throws IOException;

    /** The sought key's state before the commit. It must not be changed. */
    @Nullable RowData stored();

    /** Gives the sought key a state, or none. */
    void set(@Nullable RowData state) throws IOException;

    /**
     * Sets {@code states}, and removes the keys of {@code earlier} that are not among them. A key
     * may so move between buckets, and still make one change.
     *
     * @param earlier where there is no replica, the whole former states. It may be read twice.
     */
    void replace(List<TableFeed.Part> states, List<TableFeed.Part> earlier) throws IOException;

    /** A change whose before-image the store has. */
    void tell(@Nullable RowData before, @Nullable RowData after) throws IOException;
  }
}
