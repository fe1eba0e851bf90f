package io.weft.postgres.log;

import io.weft.core.store.Workers;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One cache's transactions, on their way from a {@link Tap}'s thread to the cache's. */
final class Inbox {
  /** Beyond it the changes are given up, and the cache loads its table again. */
  private static final long MOST_BYTES = 32 << 20;

  record Entry(Message.Relation relation, Message.Change change) {}

  record Transaction(Message.Begin begin, List<Entry> entries) {}

  final String publication;

  /** A position at which the publication exists. A stream from before that would fail. */
  final long earliest;

  private final Layout layout;

  // Guarded by this.
  private List<Transaction> committed = new ArrayList<>();
  private List<Entry> open = new ArrayList<>();
  private long bytes;
  private long reached;
  private @Nullable String gap;
  private @Nullable Throwable failure;

  Inbox(String publication, long earliest, Layout layout) {
    this.earliest = earliest;
    this.publication = publication;
    this.layout = layout;
  }

  synchronized void add(Message.Relation relation, Message.Change change) {
    if (gap == null && layout.holds(change.relation())) {
      open.add(new Entry(relation, change));
      bytes += change.size();
      if (bytes > MOST_BYTES) {
        giveUp("more has changed at once than is kept");
      }
    }
  }

  synchronized void add(Message.Truncate truncate) {
    if (truncate.relations().stream().anyMatch(layout::holds)) {
      giveUp("it has been truncated");
    }
  }

  synchronized void commit(Message.Begin begin) {
    if (!open.isEmpty()) {
      committed.add(new Transaction(begin, open));
      open = new ArrayList<>();
    }
  }

  /** All transactions whose commits start before this position have been committed here. */
  synchronized void reach(long lsn) {
    if (lsn > reached) {
      reached = lsn;
      notifyAll();
    }
  }

  synchronized void fail(Throwable cause) {
    failure = failure == null ? cause : failure;
    giveUp("its connection to the log has failed: " + failure.getMessage());
  }

  private void giveUp(String reason) {
    gap = reason;
    committed = new ArrayList<>();
    open = new ArrayList<>();
    notifyAll();
  }

  /** Why changes are missing, if any are. It takes no more then. */
  synchronized @Nullable String gap() {
    return gap;
  }

  synchronized @Nullable Throwable failure() {
    return failure;
  }

  /** Waits at most this long for a position, or a gap, and returns whether either has come. */
  synchronized boolean await(long lsn, Duration limit) throws InterruptedIOException {
    long deadline = System.nanoTime() + limit.toNanos();
    try {
      for (long left = limit.toNanos();
          reached < lsn && gap == null;
          left = deadline - System.nanoTime()) {
        if (left <= 0) {
          return false;
        }
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
      return true;
    } catch (InterruptedException e) {
      throw Workers.interrupted();
    }
  }

  /**
   * Removes the transactions that a moment sees. Of two on one row, it never sees only the later.
   */
  synchronized List<Transaction> take(Moment moment) {
    List<Transaction> seen = new ArrayList<>();
    List<Transaction> later = new ArrayList<>();
    for (Transaction transaction : committed) {
      (moment.sees(transaction.begin.xid()) ? seen : later).add(transaction);
    }
    committed = later;
    seen.forEach(transaction -> transaction.entries.forEach(entry -> bytes -= entry.change.size()));
    return seen;
  }
}
