package io.weft.postgres.log;

import io.weft.core.store.Workers;
import io.weft.postgres.Link;
import io.weft.postgres.Server;
import io.weft.postgres.Sql;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replication connection, for one thread. A second one keeps answering the server while that
 * thread is held up, since the server hangs up on a silent reader.
 */
final class Replication implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Replication.class);

  private static final long STATUS_NANOS = Duration.ofMillis(250).toNanos();
  private static final long LONGEST_NAP_NANOS = Duration.ofMillis(10).toNanos();

  /**
   * The driver's own interval, which is also how long it waits for the rest of a message. With
   * none, it would look at a quiet socket only once a second.
   */
  private static final int DRIVER_STATUS_SECONDS = 60;

  private final Link link;
  private final List<Thread> heartbeat = new ArrayList<>();
  private @Nullable PGReplicationStream stream;
  private LongSupplier confirmed = () -> 0;
  private boolean closed;
  private boolean quiet;
  private long quietSince;

  /** How long the driver waits for the rest of a message. */
  private long patienceNanos;

  /** Guarded by this, as is all use of the stream. */
  private long statusAt;

  Replication(Server server) throws SQLException {
    link =
        server.connect(
            Map.of("socketFactory", PacedSockets.class.getName()),
            Map.of(
                "replication",
                "database",
                "assumeMinServerVersion",
                "13",
                "preferQueryMode",
                "simple"));
  }

  /** The server's process. */
  String pid() {
    return Integer.toString(link.connection().getBackendPID());
  }

  /** Creates a slot that ends with this connection, and returns where it starts. */
  long createTemporary(String slot) throws SQLException {
    LOG.info(
        "Creating the replication slot {}. The server first waits for the open transactions that have written.",
        slot);
    link.liftTimeout();
    try {
      String start =
          link.query(
                  "CREATE_REPLICATION_SLOT "
                      + slot
                      + " TEMPORARY LOGICAL pgoutput NOEXPORT_SNAPSHOT")
              .get(0)
              .get(1);
      link.restoreTimeout();
      return Lsn.parse(start);
    } catch (SQLException e) {
      // A process that waits does not notice that its client has gone.
      link.connection().getQueryExecutor().sendQueryCancel();
      throw e;
    }
  }

  /** Creates a slot that ends with this connection, at the position of another. */
  void copyTemporary(String from, String slot) throws SQLException {
    link.query("SELECT pg_copy_logical_replication_slot(?::name, ?::name, true)", from, slot);
  }

  /**
   * Streams the transactions whose commits start at {@code lsn} or later.
   *
   * @param confirmed how far the slot may advance, or 0. Any thread may ask it.
   */
  void start(String slot, Collection<String> publications, long lsn, LongSupplier confirmed)
      throws SQLException {
    this.confirmed = confirmed;
    var builder =
        link.connection()
            .getReplicationAPI()
            .replicationStream()
            .logical()
            .withSlotName(slot)
            .withStartPosition(LogSequenceNumber.valueOf(lsn))
            .withSlotOption("proto_version", 1)
            // The driver puts the value between quotes as it is.
            .withSlotOption(
                "publication_names", Sql.quoteAll(List.copyOf(publications)).replace("'", "''"))
            .withStatusInterval(DRIVER_STATUS_SECONDS, TimeUnit.SECONDS)
            .withAutomaticFlush(false);
    PGReplicationStream started = link.call(builder::start);
    stream = started;
    patienceNanos = TimeUnit.MILLISECONDS.toNanos(link.connection().getNetworkTimeout());
    statusAt = System.nanoTime();
    heartbeat.add(Workers.start("weft-heartbeat " + slot, () -> beat(started)));
  }

  /**
   * The next message, or null if none comes within a few milliseconds. The driver's blocking read
   * would do neither: it hides how far an idle log has come, and locks out the heartbeat.
   *
   * @throws SQLException after which it is closed
   */
  @Nullable Message poll() throws SQLException, IOException {
    if (quiet) {
      LockSupport.parkNanos(Math.min(LONGEST_NAP_NANOS, (System.nanoTime() - quietSince) / 16));
    }
    ByteBuffer data;
    try {
      data = read(Objects.requireNonNull(stream)).orElse(null);
    } catch (SQLException e) {
      close();
      throw e;
    }
    if (data == null && !quiet) {
      quietSince = System.nanoTime();
    }
    quiet = data == null;
    return data == null ? null : Message.parse(data);
  }

  private synchronized Optional<ByteBuffer> read(PGReplicationStream stream) throws SQLException {
    reportIfDue(stream);
    Optional<ByteBuffer> data = link.call(() -> Optional.ofNullable(stream.readPending()));
    // The driver takes a timeout within a message for silence, and would go on from its middle.
    if (data.isEmpty() && System.nanoTime() - statusAt >= patienceNanos) {
      throw new SQLException("The rest of a message of the log has not come.", "08006");
    }
    return data;
  }

  /** Between transactions: all whose commits start before this position have been polled. */
  long received() {
    return Objects.requireNonNull(stream).getLastReceiveLSN().asLong();
  }

  private void beat(PGReplicationStream stream) {
    try {
      while (true) {
        TimeUnit.NANOSECONDS.sleep(STATUS_NANOS / 2);
        reportIfDue(stream);
      }
    } catch (InterruptedException | SQLException ended) {
      // After a failure the stream is closed, which the next poll finds.
    }
  }

  private synchronized void reportIfDue(PGReplicationStream stream) throws SQLException {
    long now = System.nanoTime();
    if (now - statusAt < STATUS_NANOS) {
      return;
    }
    statusAt = now;
    LogSequenceNumber lsn = LogSequenceNumber.valueOf(confirmed.getAsLong());
    stream.setFlushedLSN(lsn);
    stream.setAppliedLSN(lsn);
    link.call(() -> {
      stream.forceUpdateStatus();
      return true;
    });
  }

  boolean isClosed() {
    return closed;
  }

  boolean isStreaming() {
    return stream != null && !closed;
  }

  /** Hangs up, as ending the stream in order would read all that the server still sends. */
  @Override
  public void close() {
    closed = true;
    Workers.stop(heartbeat);
    link.close();
  }
}
