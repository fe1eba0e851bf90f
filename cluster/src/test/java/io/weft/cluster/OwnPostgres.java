package io.weft.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.postgres.Dialect;
import io.weft.postgres.Link;
import io.weft.postgres.Relay;
import io.weft.postgres.Server;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** A PostgreSQL that no other test uses, so that it can crash. Jobs reach it through a relay. */
final class OwnPostgres implements AutoCloseable {
  final Relay relay;
  final Pace pace;
  private final Path data;
  private volatile EmbeddedPostgres server;
  private Link own;

  OwnPostgres(Path data, Pace pace) throws IOException, SQLException {
    this.pace = pace;
    this.data = data;
    start();
    relay = new Relay(() -> server.getPort());
  }

  void start() throws IOException, SQLException {
    server =
        EmbeddedPostgres.builder()
            .setDataDirectory(data)
            .setCleanDataDirectory(false)
            .setPGStartupWait(FlinkCluster.PATIENCE)
            .setServerConfig("wal_level", "logical")
            .setServerConfig("max_replication_slots", "32")
            .setServerConfig("max_wal_senders", "32")
            // PostgreSQL's default, but not this library's.
            .setServerConfig("synchronous_commit", "on")
            // These shorten a recovery, and the wait for a reader that has fallen silent.
            .setServerConfig("max_wal_size", "64MB")
            .setServerConfig("wal_sender_timeout", pace.timeoutSeconds + "s")
            .start();
    own = connect();
  }

  /**
   * Ends all its processes at once, with no checkpoint, so that the next start is a recovery. It
   * leaves the relay down.
   */
  void crash() throws IOException {
    Path pidFile = data.resolve("postmaster.pid");
    long pid = Long.parseLong(Files.readAllLines(pidFile).getFirst());
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -QUIT " + pid).start().onExit().join().exitValue())
        .isZero();
    await().atMost(FlinkCluster.PATIENCE).until(() -> !Files.exists(pidFile));
    // Another process could take the port.
    relay.setDown(true);
    own.close();
    server.close();
  }

  /** The options of a DDL for this table. */
  String options(String table) {
    return """
    'connector' = 'weft-postgres', 'url' = '%s', 'username' = 'postgres',
    'table-name' = '%s', 'properties.socketTimeout' = '%d'\
    """
        .formatted(url(relay.port()), table, pace.timeoutSeconds);
  }

  /** A connection that does not pass the relay. */
  Link connect() throws SQLException {
    return new Server(url(server.getPort()), Map.of("user", "postgres"), new Dialect.Postgres())
        .connect();
  }

  /** Runs a statement, and gives its rows as in {@code 1, a, b}, with nothing for a NULL. */
  List<String> run(String sql, String... parameters) throws SQLException {
    return own.query(sql, parameters).stream().map(row -> String.join(", ", row)).toList();
  }

  private static String url(int port) {
    return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
  }

  @Override
  public void close() throws IOException {
    relay.close();
    own.close();
    server.close();
  }
}
