package io.weft.postgres.log;

import io.weft.core.port.Buckets;
import io.weft.core.port.ChangeSink;
import io.weft.core.port.Commit;
import io.weft.core.port.Delta;
import io.weft.core.port.TableFeed;
import io.weft.postgres.Link;
import io.weft.postgres.read.PostgresQuery;
import io.weft.postgres.read.Select;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.Preconditions;
import org.jspecify.annotations.Nullable;

/**
 * Follows a table for one cache. Each look takes a moment, waits until the log has come as far, and
 * gives exactly the transactions that the moment sees. So the cache goes from one state that a
 * query could have seen to a later one.
 *
 * <p>A snapshot is read at some later moment than its commit. That does no harm: the next delta
 * sets every row that has changed since the commit, and shows all at once.
 */
final class LogCursor implements TableFeed.Cursor {
  private final PostgresQuery query;
  private final @Nullable String publication;
  private final Link link;
  private final String identity = UUID.randomUUID().toString();
  private Subscription subscription;
  private Moment seen;
  private Commit commit;

  /** Reads the whole table for the last snapshot. */
  private TableFeed.@Nullable Cursor loading;

  /**
   * The table as it was checked, and the way of its changes.
   *
   * @param start the inbox has all that this moment does not see
   */
  private record Subscription(Select select, Layout layout, Tap tap, Inbox inbox, Moment start) {
    void close() {
      tap.leave(inbox);
    }
  }

  /**
   * Subscribes to the table's changes.
   *
   * @param link is closed with the cursor
   */
  LogCursor(PostgresQuery query, @Nullable String publication, Link link)
      throws SQLException, IOException {
    this.query = query;
    this.publication = publication;
    this.link = link;
    link.connection().setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    long time = serverTime();
    this.subscription = subscribe();
    this.seen = subscription.start;
    this.commit = new Commit(seen.lsn(), identity, time);
  }

  private Subscription subscribe() throws SQLException, IOException {
    Select select = query.bind(link);
    String chosen = Setup.check(link, query.sieved(select), publication, Replay.keyOf(select));
    Layout layout = Layout.of(link, select.from(), chosen);
    Inbox inbox = new Inbox(chosen, Moment.of(link).lsn(), layout);
    Tap tap = Tap.join(link, query.table().server(), inbox);
    try {
      tap.await(inbox, inbox.earliest);
      // A commit from before the inbox's start may not show yet.
      Member.awaitWriters(link, layout.table());
      Moment start = Moment.of(link);
      tap.await(inbox, start.lsn());
      inbox.take(start);
      Throwable failure = inbox.failure();
      if (failure != null) {
        throw new IOException(
            "Cannot follow "
                + query.name()
                + " on "
                + query.table().server()
                + ": "
                + failure.getMessage(),
            failure);
      }
      return new Subscription(select, layout, tap, inbox, start);
    } catch (SQLException | IOException | RuntimeException e) {
      tap.leave(inbox);
      throw e;
    }
  }

  @Override
  public Commit latest() {
    return commit;
  }

  @Override
  public TableFeed.Snapshot snapshot() throws IOException {
    try {
      link.endTransaction();
    } catch (SQLException e) {
      throw query.failure(e);
    }
    IOUtils.closeQuietly(loading);
    loading = query.feed().open(Buckets.Range.ALL);
    TableFeed.Snapshot now = loading.snapshot();
    return new TableFeed.Snapshot(commit, now.estimatedRows(), now.parts());
  }

  @Override
  public Delta changes(Commit since) throws IOException {
    if (!since.equals(commit)) {
      return new Delta.Reset(commit, "it has not been followed without a break");
    }
    try {
      link.endTransaction();
      link.connection().setAutoCommit(false);
      return look(Moment.of(link));
    } catch (SQLException e) {
      throw query.failure(e);
    }
  }

  private Delta look(Moment now) throws SQLException, IOException {
    Inbox inbox = subscription.inbox;
    if (!now.seesTheSameAs(seen)) {
      if (!subscription.layout.equals(
          Layout.of(link, subscription.select.from(), inbox.publication))) {
        return reset("it has been altered or truncated");
      }
      subscription.tap.await(inbox, now.lsn());
    }
    List<Inbox.Transaction> transactions = inbox.take(now);
    String gap = inbox.gap();
    if (gap != null) {
      return reset(gap);
    }
    seen = now;
    if (transactions.isEmpty()) {
      link.endTransaction();
      return new Delta.Unchanged(commit);
    }
    Replay replay = new Replay(query, link, subscription.select, transactions);
    if (replay.isComplete()) {
      link.endTransaction();
    }
    advance(
        transactions.stream()
            .mapToLong(transaction -> transaction.begin().timeMillis())
            .max()
            .orElseThrow());
    return new Delta.Upserts(commit, replay.size(), sink -> apply(replay, sink));
  }

  private void apply(Replay replay, ChangeSink sink) throws IOException {
    try {
      Preconditions.checkState(
          replay.isComplete() || !link.connection().getAutoCommit(),
          "A delta is read once, and before the next.");
      replay.apply(sink);
      link.endTransaction();
    } catch (SQLException e) {
      throw query.failure(e);
    }
  }

  private Delta reset(String reason) throws SQLException, IOException {
    link.endTransaction();
    long time = serverTime();
    // The new one first, so that the slot stays.
    Subscription old = subscription;
    subscription = subscribe();
    old.close();
    seen = subscription.start;
    advance(time);
    return new Delta.Reset(commit, reason);
  }

  private void advance(long timeMillis) {
    commit =
        new Commit(
            Math.max(commit.id() + 1, seen.lsn()),
            identity,
            Math.max(commit.timeMillis(), timeMillis));
  }

  private long serverTime() throws SQLException {
    return Long.parseLong(link.value("SELECT floor(extract(epoch FROM now()) * 1000)::int8"));
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(loading);
    subscription.close();
    link.close();
  }
}
