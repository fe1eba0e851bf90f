package io.weft.bench;

import io.weft.cli.local.Drain;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;

/** A PostgreSQL server on loopback, which all contenders of a workload share. */
final class Postgres implements Closeable {
  static final String USER = "postgres";

  /** Durable commits, room for all data, and no background work that would hit a run by chance. */
  private static final Map<String, String> SETTINGS =
      Map.of(
          "fsync", "on",
          "synchronous_commit", "on",
          "shared_buffers", "1GB",
          "random_page_cost", "1.1",
          "max_wal_size", "8GB",
          "checkpoint_timeout", "1h",
          "autovacuum", "off",
          // Peers that do not sort their batches would otherwise lose a second to each deadlock.
          "deadlock_timeout", "20ms");

  interface Work {
    void on(Connection connection, Statement statement) throws SQLException, IOException;
  }

  private final EmbeddedPostgres server;
  private final ProcessTree processes;

  Postgres(Arena arena, Settings settings) {
    Path data = arena.directory().resolve("postgres");
    EmbeddedPostgres.Builder builder = EmbeddedPostgres.builder().setDataDirectory(data);
    SETTINGS.forEach(builder::setServerConfig);
    settings.server.forEach(builder::setServerConfig);
    try {
      server = builder.start();
      processes =
          new ProcessTree(
              Long.parseLong(Files.readAllLines(data.resolve("postmaster.pid")).get(0)));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot start PostgreSQL in " + data + ".", e);
    }
    execute(HoloTables.STUBS);
  }

  int port() {
    return server.getPort();
  }

  static String url(int port) {
    return "jdbc:postgresql://127.0.0.1:%d/postgres".formatted(port);
  }

  /** What every connector here takes to find a table. The server trusts local clients. */
  static Map<String, String> options(String connector, String url, String table) {
    return new HashMap<>(
        Map.of(
            "connector", connector,
            "url", url,
            "table-name", table,
            "username", USER,
            "password", "unused"));
  }

  /** Has the arena's run pay for this server's CPU. */
  void serve(Arena arena) {
    arena.charge(processes::cpuSeconds);
  }

  /** Removes the table, and writes out what an earlier run left in the server's buffers. */
  void drop(String table) {
    execute("DROP TABLE IF EXISTS %s CASCADE".formatted(table));
    execute("CHECKPOINT");
  }

  void create(String table, List<Field> fields, List<Field> key) {
    String columns =
        fields.stream()
            .map(field -> field.name() + " " + field.type().postgres)
            .collect(Collectors.joining(", "));
    execute(
        "CREATE TABLE %s (%s, PRIMARY KEY (%s))".formatted(table, columns, Field.names("", key)));
  }

  /** Fills a table with rows that need no escaping, and leaves it vacuumed and analyzed. */
  void load(String table, List<Field> fields, int count, IntFunction<RowData> rows) {
    run((connection, statement) -> {
      PGConnection copier = connection.unwrap(PGConnection.class);
      try (OutputStream out =
          new BufferedOutputStream(
              new PGCopyOutputStream(copier, "COPY %s FROM STDIN".formatted(table)))) {
        for (int number = 0; number < count; number++) {
          RowData row = rows.apply(number);
          StringJoiner line = new StringJoiner("\t", "", "\n");
          for (int i = 0; i < fields.size(); i++) {
            line.add(fields.get(i).type().toJava(row, i).toString());
          }
          out.write(line.toString().getBytes(StandardCharsets.UTF_8));
        }
      }
      statement.execute("VACUUM ANALYZE " + table);
      statement.execute("CHECKPOINT");
    });
  }

  /** Reads a table back for its checksum, through none of the contenders. */
  Tally read(String table, List<Field> fields) {
    Tally tally = new Tally(fields);
    Drain drain = tally.drain();
    run((connection, statement) -> {
      // The driver streams a result only inside a transaction.
      connection.setAutoCommit(false);
      statement.setFetchSize(10_000);
      GenericRowData row = new GenericRowData(fields.size());
      try (ResultSet rows =
          statement.executeQuery("SELECT %s FROM %s".formatted(Field.names("", fields), table))) {
        while (rows.next()) {
          for (int i = 0; i < fields.size(); i++) {
            row.setField(i, fields.get(i).type().fromJava(rows.getObject(i + 1)));
          }
          drain.accept(row);
        }
      }
    });
    drain.finish();
    return tally;
  }

  void execute(String sql) {
    run((connection, statement) -> statement.execute(sql));
  }

  void run(Work work) {
    try (Connection connection = server.getPostgresDatabase().getConnection();
        Statement statement = connection.createStatement()) {
      work.on(connection, statement);
    } catch (SQLException | IOException e) {
      throw new IllegalStateException(
          "Cannot use the benchmark's PostgreSQL: " + e.getMessage(), e);
    }
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
