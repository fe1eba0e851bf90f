package io.weft.postgres;

import io.weft.core.store.Workers;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection that repeats work after a deadlock or an outage, with backoff, for a bounded time.
 */
public final class Retrying implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Retrying.class);

  private final Server server;
  private final Duration limit;
  private final Consumer<SQLException> onFailure;
  private @Nullable Link link;

  /** Work that can be repeated, even if it had been done when it seemed to fail. */
  @FunctionalInterface
  public interface Work<T> {
    T run(Link link) throws SQLException, IOException;
  }

  /** Connects on first use. The {@code limit} counts from the first failure in a row. */
  public Retrying(Server server, Duration limit) {
    this(server, limit, _ -> {});
  }

  /** The same, and tells of each failure, also of one to connect. */
  public Retrying(Server server, Duration limit, Consumer<SQLException> onFailure) {
    this.server = server;
    this.limit = limit;
    this.onFailure = onFailure;
  }

  /**
   * Runs {@code work} until it succeeds.
   *
   * @param action completes "Cannot …"
   */
  public <T> T run(String action, Work<T> work) throws IOException {
    long failingSince = 0;
    for (int failures = 0; ; failures++) {
      try {
        if (link == null) {
          link = server.connect();
        }
        return work.run(link);
      } catch (SQLException e) {
        close();
        onFailure.accept(e);
        Workers.checkInterrupt();
        if (!server.dialect().isTransient(e)) {
          throw failure(action, server, e);
        }
        failingSince = failures == 0 ? System.nanoTime() : failingSince;
        long left =
            TimeUnit.MILLISECONDS.convert(limit.minusNanos(System.nanoTime() - failingSince));
        if (left <= 0) {
          String tried =
              " within "
                  + TimeUtils.formatWithHighestUnit(limit)
                  + " ('connection.max-retry-timeout')";
          throw failure(action + tried, server, e);
        }
        LOG.warn("Cannot {} on {}: {} Trying again.", action, server, e.getMessage());
        pause(Math.min(left, backoffMillis(failures)));
      }
    }
  }

  /** The error for a failure that is not tried again here. */
  public static IOException failure(String action, Server server, SQLException cause) {
    return new IOException("Cannot " + action + " on " + server + ": " + cause.getMessage(), cause);
  }

  /** Random, so that the two sides of a deadlock do not meet again. */
  private static long backoffMillis(int failures) {
    long most = Math.min(5_000, 20L << Math.min(failures, 10));
    return ThreadLocalRandom.current().nextLong(most / 2, most + 1);
  }

  private static void pause(long millis) throws InterruptedIOException {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw Workers.interrupted();
    }
  }

  @Override
  public void close() {
    if (link != null) {
      link.close();
      link = null;
    }
  }
}
