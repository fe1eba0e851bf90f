package io.weft.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A schema of its own for each test, on the one real PostgreSQL of a test JVM. Use it as a field
 * with {@code @RegisterExtension}, declared before any that starts jobs. After the test, no
 * connection of Weft's may be left.
 */
public final class Database implements BeforeEachCallback, AfterEachCallback {
  private static final AtomicInteger SCHEMAS = new AtomicInteger();

  private String schema;
  private Connection own;

  /** It starts on first use and ends with the JVM. */
  private static final class Shared {
    static final Path DATA;
    static final EmbeddedPostgres SERVER;

    static {
      try {
        DATA = Files.createTempDirectory("weft-postgres");
        SERVER =
            EmbeddedPostgres.builder()
                .setDataDirectory(DATA)
                .setServerConfig("wal_level", "logical")
                .setServerConfig("max_replication_slots", "32")
                .setServerConfig("max_wal_senders", "32")
                .setServerConfig("deadlock_timeout", "100ms")
                .setServerConfig("timezone", "Asia/Kathmandu")
                .start();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    schema = "test" + SCHEMAS.incrementAndGet();
  }

  @Override
  public void afterEach(ExtensionContext context) throws SQLException {
    if (own != null) {
      try {
        Awaitility.await()
            .pollDelay(Duration.ZERO)
            .untilAsserted(() -> assertThat(connections()).as("connections left").isZero());
        rows("SELECT pubname FROM pg_publication")
            .forEach(name -> execute("DROP PUBLICATION " + Sql.quote(name)));
        // A job that has taken a checkpoint leaves its slot, for a restore. One that has not may be
        // dropping its own just now. A temporary one must go by itself.
        Awaitility.await()
            .pollDelay(Duration.ZERO)
            .pollInSameThread()
            .ignoreException(IllegalStateException.class)
            .untilAsserted(() -> {
              slots("CASE WHEN NOT temporary THEN pg_drop_replication_slot(slot_name) END");
              assertThat(slots("slot_name")).as("slots left").isEmpty();
            });
        execute("DROP SCHEMA " + schema + " CASCADE");
      } finally {
        own.close();
        own = null;
      }
    }
  }

  public int port() {
    return Shared.SERVER.getPort();
  }

  public Path dataDirectory() {
    port();
    return Shared.DATA;
  }

  public String schema() {
    own();
    return schema;
  }

  public String url() {
    return url(port());
  }

  /** The URL by way of another port, such as a {@link Relay}'s. */
  public String url(int port) {
    return "jdbc:postgresql://127.0.0.1:%d/postgres?currentSchema=%s&ApplicationName=%2$s"
        .formatted(port, schema());
  }

  public Server server() {
    return new Server(url(), Map.of("user", "postgres"), new Dialect.Postgres());
  }

  /** The options of a DDL for this table. */
  public String options(String table) {
    return options(table, url());
  }

  public String options(String table, String url) {
    return "'connector' = 'weft-postgres', 'url' = '%s', 'username' = 'postgres', 'table-name' = '%s'"
        .formatted(url, table);
  }

  /** How many connections are open by way of {@link #url()}. */
  public int connections() {
    return Integer.parseInt(
        value(
            "SELECT count(*) FROM pg_stat_activity WHERE split_part(application_name, ' ', 1) = '"
                + schema
                + "'"));
  }

  /** Makes tables ready for a changelog. */
  public Database publish(String... tables) {
    for (String table : tables) {
      execute(
          "ALTER TABLE " + table + " REPLICA IDENTITY FULL",
          "CREATE PUBLICATION " + table + " FOR TABLE " + table);
    }
    return this;
  }

  /** One expression over {@code pg_replication_slots} for each of the server's slots. */
  public List<String> slots(String expression) {
    return rows("SELECT " + expression + " FROM pg_replication_slots");
  }

  /** Another connection of the test's own, which the caller closes. */
  public Connection connect() throws SQLException {
    return DriverManager.getConnection(
        Shared.SERVER.getJdbcUrl("postgres", "postgres") + "&currentSchema=" + schema);
  }

  public Database execute(String... statements) {
    for (String statement : statements) {
      rows(statement);
    }
    return this;
  }

  public String value(String query) {
    return rows(query).get(0);
  }

  /** The rows of a query, each as in {@code 1, a, null}. */
  public synchronized List<String> rows(String query) {
    try (Statement statement = own().createStatement()) {
      List<String> rows = new ArrayList<>();
      ResultSet result = statement.execute(query) ? statement.getResultSet() : null;
      while (result != null && result.next()) {
        StringJoiner row = new StringJoiner(", ");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getString(i));
        }
        rows.add(row.toString());
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(query, e);
    }
  }

  private synchronized Connection own() {
    if (own == null) {
      try {
        own = connect();
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
      execute("CREATE SCHEMA " + schema);
    }
    return own;
  }
}
