package io.weft.sql.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * A log of changes that a test appends to while a job reads it, with one subtask. A restarted job
 * resumes from its checkpoint; a new job starts from the beginning.
 */
public final class Script {

  /** What the source tells the planner that it emits. */
  public enum Mode {
    INSERTS,
    CDC,
    /** No {@code -U}, and deletes that hold only the key. The table needs a primary key. */
    UPSERTS;

    ChangelogMode changelog() {
      return switch (this) {
        case INSERTS -> ChangelogMode.insertOnly();
        case CDC -> ChangelogMode.all();
        case UPSERTS -> ChangelogMode.upsert(true);
      };
    }
  }

  final Mode mode;
  private final List<Row> rows = new ArrayList<>();
  private int position;
  private boolean failing;
  private boolean ended;

  Script(Mode mode) {
    this.mode = mode;
  }

  public synchronized Script add(Row row) {
    rows.add(row);
    notifyAll();
    return this;
  }

  public Script insert(Object... values) {
    return add(Row.ofKind(RowKind.INSERT, values));
  }

  public Script updateBefore(Object... values) {
    return add(Row.ofKind(RowKind.UPDATE_BEFORE, values));
  }

  public Script updateAfter(Object... values) {
    return add(Row.ofKind(RowKind.UPDATE_AFTER, values));
  }

  public Script delete(Object... values) {
    return add(Row.ofKind(RowKind.DELETE, values));
  }

  /** Makes the reader fail, once, when it has read all that the script holds. */
  public synchronized void failOnce() {
    failing = true;
    notifyAll();
  }

  /** Ends the stream after the rows that it holds. */
  public synchronized void end() {
    ended = true;
    notifyAll();
  }

  /** Whether the reader has emitted every row, and has no failure ahead. */
  public synchronized boolean isRead() {
    return position == rows.size() && !failing;
  }

  synchronized void wake() {
    notifyAll();
  }

  synchronized boolean hasEnded() {
    return ended;
  }

  /** Waits for the row at {@code index}, all before it being emitted. Null is the end. */
  synchronized Row take(int index, BooleanSupplier cancelled) throws InterruptedException {
    position = index;
    while (index == rows.size() && !failing && !ended && !cancelled.getAsBoolean()) {
      wait();
    }
    if (cancelled.getAsBoolean()) {
      return null;
    }
    if (index < rows.size()) {
      return rows.get(index);
    }
    if (failing) {
      failing = false;
      position = -1;
      throw new IllegalStateException("The script asked for a failure.");
    }
    return null;
  }
}
