package io.weft.postgres.log;

import io.weft.core.port.ChangeLog;
import io.weft.postgres.Link;
import io.weft.postgres.Retrying;
import io.weft.postgres.read.PostgresQuery;
import io.weft.postgres.read.Select;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table's changes from a slot, until it is interrupted. A position counts the changes
 * within a transaction, so none has to fit in memory or between two checkpoints.
 */
final class Follower implements AutoCloseable {
  private static final long AUDIT_NANOS = Duration.ofSeconds(1).toNanos();

  /** How long a change may wait for its batch to fill while the log keeps coming. */
  private static final long BATCH_NANOS = Duration.ofMillis(10).toNanos();

  private static final String SHUTTING_DOWN = "57P03";

  private final PostgresQuery query;
  private final Select select;
  private final boolean ignoresTruncate;
  private final ChangeLog.Output<Position> output;
  private final Slot slot;
  private final Overlap overlap;
  private final GenericRowData oldRow;
  private final GenericRowData newRow;
  private final Map<Long, Message.Relation> relations = new HashMap<>();
  private final Map<Long, Decoder> decoders = new HashMap<>();

  private volatile Position reached;
  private long reachedAt;
  private Layout layout;
  private @Nullable Moment audited;
  private long lsn;
  private long changes;

  private @Nullable Replication stream;

  /** Polled, and kept while the other connection fails. */
  private @Nullable Message message;

  private Message.@Nullable Begin transaction;

  /** How many of the transaction's changes this stream has sent. */
  private long sent;

  /**
   * Prepares to read on from a position that is past the snapshot.
   *
   * @param select with its conditions in its sieve
   * @param holder the connection that holds the slot, if that is temporary
   */
  Follower(
      PostgresQuery query,
      Select select,
      boolean ignoresTruncate,
      Position from,
      @Nullable Replication holder,
      ChangeLog.Output<Position> output) {
    this.query = query;
    this.select = select;
    this.ignoresTruncate = ignoresTruncate;
    this.output = output;
    this.slot = from.slot();
    this.overlap = new Overlap(select.table().stored(), from, this::emit);
    this.oldRow = new GenericRowData(select.columns().size());
    this.newRow = new GenericRowData(select.columns().size());
    this.reached = from;
    this.layout = from.layout();
    this.lsn = from.lsn();
    this.changes = from.changes();
    this.stream = holder;
  }

  void run() throws IOException {
    try (Retrying connection =
        new Retrying(query.table().server(), query.table().retryLimit(), this::letServerStop)) {
      while (true) {
        connection.run("follow " + query.name(), this::readAWhile);
      }
    }
  }

  /** A server that is shutting down waits until a reader has confirmed all, or has hung up. */
  private void letServerStop(SQLException failure) {
    if (SHUTTING_DOWN.equals(failure.getSQLState())) {
      close();
    }
  }

  private boolean readAWhile(Link link) throws SQLException, IOException {
    Replication open = stream != null && stream.isStreaming() ? stream : connect(link);
    // Only a slot that is held cannot move. This also finds a connection that has died silently.
    if (!slot.check(link, query.name(), lsn).holder().equals(open.pid())) {
      open.close();
      throw new SQLException("The server has closed the replication connection.", "08006");
    }
    audit(link, Moment.of(link));
    long start = System.nanoTime();
    for (long now = start; now - start < AUDIT_NANOS; now = System.nanoTime()) {
      message = message == null ? open.poll() : message;
      boolean quiet = message == null;
      if (message != null) {
        accept(link, message);
        message = null;
      }
      if (quiet || output.isFull() || overlap.isFull() || now - reachedAt > BATCH_NANOS) {
        if (transaction == null && changes == 0) {
          lsn = Math.max(lsn, open.received());
        }
        reach(link);
      }
    }
    return true;
  }

  private Replication connect(Link link) throws SQLException, IOException {
    String holder = slot.check(link, query.name(), lsn).holder();
    if (stream == null || stream.isClosed()) {
      if (stream != null && holder.equals(stream.pid())) {
        // The server has not noticed that the connection before this one was lost.
        link.query("SELECT pg_terminate_backend(?::int4)", holder);
        throw new SQLException("The replication connection has been lost.", "08006");
      }
      stream = new Replication(query.table().server());
    }
    message = null;
    transaction = null;
    try {
      stream.start(slot.name(), List.of(slot.publication()), lsn, this::confirmed);
    } catch (SQLException e) {
      stream.close();
      throw Slot.untilFree(e);
    }
    return stream;
  }

  /** Nothing is ever read again from a temporary slot. */
  private long confirmed() {
    return slot.kind() == Slot.Kind.TEMPORARY
        ? reached.lsn()
        : output.checkpointed().map(slices -> slices.get(0).lsn()).orElse(0L);
  }

  private void audit(Link link, Moment now) throws SQLException, IOException {
    if (audited == null || !audited.seesTheSameAs(now)) {
      layout = layout.renewed(link, select, slot, ignoresTruncate);
    }
    audited = now;
  }

  private void accept(Link link, Message next) throws SQLException, IOException {
    if (next instanceof Message.Change change) {
      if (isNew() && layout.holds(change.relation())) {
        overlap.add(decoderOf(change), change);
      }
    } else if (next instanceof Message.Begin begin) {
      changes = begin.lsn() == lsn ? changes : 0;
      lsn = begin.lsn();
      sent = 0;
      transaction = begin;
      overlap.begin(begin);
    } else if (next instanceof Message.End end) {
      lsn = end.lsn();
      changes = 0;
      transaction = null;
    } else if (next instanceof Message.Relation relation) {
      int xid = Objects.requireNonNull(transaction).xid();
      boolean mayBeOurs = layout.holds(relation.oid()) || select.table().stored().isPartitioned();
      if (mayBeOurs && !Objects.requireNonNull(audited).sees(xid)) {
        audit(link, Moment.seeing(link, xid));
      }
      relations.put(relation.oid(), relation);
      decoders.remove(relation.oid());
    } else if (next instanceof Message.Truncate truncate) {
      if (isNew() && !ignoresTruncate && truncate.relations().stream().anyMatch(layout::holds)) {
        throw Layout.unlisted(select.from(), "it has been truncated");
      }
    }
  }

  /** Counts a change, and tells whether neither an earlier read nor the snapshot has covered it. */
  private boolean isNew() {
    if (++sent <= changes) {
      return false;
    }
    changes = sent;
    return !overlap.coversTransaction();
  }

  private Decoder decoderOf(Message.Change change) throws IOException {
    Decoder decoder = decoders.get(change.relation());
    if (decoder == null || !change.whole()) {
      Message.Relation relation = Objects.requireNonNull(relations.get(change.relation()));
      if (!change.whole()) {
        throw new IOException(
            String.format(
                "Cannot follow %s any further: the log has a change to %s without its old row. Run:%n%s;%n%s",
                select.from(), relation.name(), Member.fullIdentity(relation.name()), Slot.ANEW));
      }
      decoder = new Decoder(select, relation);
      decoders.put(change.relation(), decoder);
    }
    return decoder;
  }

  private void emit(Decoder decoder, @Nullable Tuple before, @Nullable Tuple after)
      throws SQLException, IOException {
    GenericRowData from = before == null ? null : decoder.read(before, oldRow);
    GenericRowData to = after == null ? null : decoder.read(after, newRow, before, from);
    if (before != null && after != null && decoder.movesKey(before, after)) {
      output.change(from, null);
      output.change(null, to);
    } else {
      output.change(from, to);
    }
  }

  private void reach(Link link) throws SQLException, IOException {
    Position last = reached;
    if (lsn != last.lsn() || changes != last.changes()) {
      Position next = last.at(layout, overlap.flush(link, lsn), lsn, changes);
      output.reached(List.of(next));
      reached = next;
    }
    reachedAt = System.nanoTime();
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(stream);
  }
}
