package io.weft.postgres;

import io.weft.core.store.Workers;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a socket's timeout where the server may rightly be silent for longer. While a call
 * waits, a thread asks on another connection whether the server is at work on it, and hangs up if
 * it is not. A connection that a firewall or a failover has dropped says nothing by itself.
 */
final class Vigil implements AutoCloseable {
  private static final String AT_WORK =
      """
      SELECT pid FROM pg_stat_activity
      WHERE pid = ?::int4 AND coalesce(wait_event, '') NOT IN ('ClientRead', 'ClientWrite')
      """;

  /** One look can fall between an answer's end and its arrival. */
  private static final int LOOKS = 2;

  final Duration timeout;
  private final Server server;
  private final String pid;
  private final Runnable hangUp;
  private final Thread thread;

  /** Stands for the call that is under way. */
  private volatile @Nullable Object waiting;

  private volatile boolean lost;

  Vigil(Server server, String pid, Duration timeout, Runnable hangUp) {
    this.server = server;
    this.pid = pid;
    this.timeout = timeout;
    this.hangUp = hangUp;
    this.thread = Workers.start("weft-vigil " + server, this::watch);
  }

  <T> T around(Link.Call<T> call) throws SQLException {
    Object outer = waiting;
    waiting = new Object();
    try {
      return call.run();
    } catch (SQLException e) {
      if (!lost) {
        throw e;
      }
      throw new SQLException(
          "No answer has come for %s ('properties.socketTimeout'), and the server is not at work on one."
              .formatted(TimeUtils.formatWithHighestUnit(timeout)),
          "08006",
          e);
    } finally {
      waiting = outer;
    }
  }

  private void watch() {
    try {
      Object call = null;
      for (int idle = 0; idle < LOOKS; ) {
        Thread.sleep(timeout.dividedBy(LOOKS));
        if (isWaitingFor(call) && !isAtWork() && isWaitingFor(call)) {
          idle++;
        } else {
          idle = 0;
          call = waiting;
        }
      }
      lost = true;
      hangUp.run();
    } catch (InterruptedException _) {
      // The link is closed, or has its timeout back.
    }
  }

  private boolean isWaitingFor(@Nullable Object call) {
    return call != null && call.equals(waiting);
  }

  /** A server that refuses another connection may well be. One that cannot be reached is not. */
  private boolean isAtWork() {
    try (Link other = server.connect()) {
      return !other.query(AT_WORK, pid).isEmpty();
    } catch (SQLException e) {
      String state = String.valueOf(e.getSQLState());
      return !state.startsWith("08") || state.equals("08004");
    }
  }

  @Override
  public void close() {
    Workers.stop(List.of(thread));
  }
}
