package io.weft.postgres.log;

import io.weft.core.store.Workers;
import io.weft.postgres.Link;
import io.weft.postgres.Server;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A temporary slot and the thread that reads it, for all caches here that follow one database in
 * one role. It ends with the last of them.
 */
final class Tap {
  private static final Duration FIRST_PATIENCE = Duration.ofMillis(20);
  private static final Duration PATIENCE = Duration.ofMillis(250);

  /**
   * The server sends only what is on disk, and may leave the end of its log in memory for many
   * seconds. A commit, even of nothing, has it written.
   */
  private static final String PROD =
      """
      SELECT EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = ?::name),
        CASE WHEN pg_current_wal_flush_lsn() < ?::pg_lsn THEN txid_current() END
      """;

  /** Guarded by itself, as are changes to {@link #inboxes}. */
  private static final Map<List<String>, Tap> OPEN = new HashMap<>();

  private final List<String> identity;
  private final Server server;
  private final List<Thread> thread = new ArrayList<>();
  private volatile List<Inbox> inboxes = List.of();
  private volatile String slot = "";
  private volatile long reached;

  /** Guarded by this. */
  private @Nullable Link prodding;

  // The thread's own.
  private @Nullable Replication stream;
  private Set<String> publications = Set.of();

  private Tap(List<String> identity, Server server) {
    this.identity = identity;
    this.server = server;
  }

  /**
   * Has the inbox filled, from some position on that it has not yet reached, until it {@link
   * #leave}s.
   */
  static Tap join(Link link, Server server, Inbox inbox) throws SQLException {
    List<String> session = link.query("SELECT current_database(), current_user").get(0);
    List<String> identity = List.of(server.toString(), session.get(0), session.get(1));
    synchronized (OPEN) {
      Tap tap = OPEN.computeIfAbsent(identity, id -> new Tap(id, server));
      tap.inboxes = Stream.concat(tap.inboxes.stream(), Stream.of(inbox)).toList();
      if (tap.thread.isEmpty()) {
        tap.thread.add(Workers.start("weft-log " + server, tap::run));
      }
      return tap;
    }
  }

  void leave(Inbox inbox) {
    synchronized (OPEN) {
      inboxes = inboxes.stream().filter(other -> !other.equals(inbox)).toList();
      if (!inboxes.isEmpty()) {
        return;
      }
      OPEN.remove(identity, this);
    }
    Workers.stop(thread);
    synchronized (this) {
      IOUtils.closeQuietly(prodding);
    }
  }

  /** Waits until an inbox has all that was committed before a position, or has a gap. */
  void await(Inbox inbox, long lsn) throws InterruptedIOException {
    for (Duration wait = FIRST_PATIENCE; !inbox.await(lsn, wait); wait = PATIENCE) {
      try {
        prod(lsn);
      } catch (SQLException e) {
        fail(e);
      }
    }
  }

  private synchronized void prod(long lsn) throws SQLException, InterruptedIOException {
    String asked = slot;
    if (asked.isEmpty()) {
      return;
    }
    // A connection that was left idle may have been closed, which says nothing about the log.
    for (boolean fresh = prodding == null; ; fresh = true) {
      try {
        prodding = prodding == null ? server.connect() : prodding;
        if (prodding.value(PROD, asked, Lsn.print(lsn)).equals("f") && asked.equals(slot)) {
          fail(new SQLException("The server has closed the replication connection."));
        }
        return;
      } catch (SQLException e) {
        IOUtils.closeQuietly(prodding);
        prodding = null;
        Workers.checkInterrupt();
        if (fresh) {
          throw e;
        }
      }
    }
  }

  private void fail(Throwable cause) {
    synchronized (OPEN) {
      OPEN.remove(identity, this);
      inboxes.forEach(inbox -> inbox.fail(cause));
    }
  }

  private void run() {
    try {
      pump();
    } catch (Throwable e) {
      fail(e);
    } finally {
      IOUtils.closeQuietly(stream);
    }
  }

  private void pump() throws SQLException, IOException {
    Map<Long, Message.Relation> relations = new HashMap<>();
    List<Inbox> served = inboxes;
    Replication open = cover(served);
    Message.Begin transaction = null;
    while (true) {
      Message message = open.poll();
      if (message instanceof Message.Change change) {
        Message.Relation relation = Objects.requireNonNull(relations.get(change.relation()));
        served.forEach(inbox -> inbox.add(relation, change));
      } else if (message instanceof Message.Truncate truncate) {
        served.forEach(inbox -> inbox.add(truncate));
      } else if (message instanceof Message.Relation relation) {
        relations.put(relation.oid(), relation);
      } else if (message instanceof Message.Begin begin) {
        transaction = begin;
      } else if (message instanceof Message.End) {
        Message.Begin ended = Objects.requireNonNull(transaction);
        served.forEach(inbox -> inbox.commit(ended));
        transaction = null;
      }
      if (transaction == null) {
        reached = Math.max(reached, open.received());
        if (!served.equals(inboxes)) {
          served = inboxes.stream().filter(inbox -> inbox.earliest <= reached).toList();
          open = cover(served);
        }
        served.forEach(inbox -> inbox.reach(reached));
      }
    }
  }

  /**
   * A stream of these inboxes' publications. A stream cannot take on another, and a temporary slot
   * cannot move to another connection, so then a copy of the slot takes over.
   */
  private Replication cover(List<Inbox> served) throws SQLException {
    Replication old = stream;
    if (old != null
        && served.stream().allMatch(inbox -> publications.contains(inbox.publication))) {
      return old;
    }
    publications = served.stream().map(inbox -> inbox.publication).collect(Collectors.toSet());
    String name = Slot.newName("cache");
    Replication next = new Replication(server);
    stream = next;
    try {
      if (old == null) {
        reached = next.createTemporary(name);
      } else {
        next.copyTemporary(slot, name);
      }
      slot = name;
    } finally {
      IOUtils.closeQuietly(old);
    }
    next.start(name, publications, reached, () -> reached);
    return next;
  }
}
