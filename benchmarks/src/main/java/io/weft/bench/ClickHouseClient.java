package io.weft.bench;

import io.weft.servers.ClickHouse;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;

/** ClickHouse's command-line client, with a server of its own. */
final class ClickHouseClient implements Closeable {
  private static final Path CLIENT = Path.of("/usr/bin/clickhouse-client");

  private final Path directory;
  private final ClickHouse server;

  static boolean isInstalled() {
    return ClickHouse.isInstalled() && Files.isExecutable(CLIENT);
  }

  ClickHouseClient(Path directory) throws IOException {
    if (!isInstalled()) {
      throw new IllegalStateException(
          "Cannot start ClickHouse. Install Debian's packages clickhouse-server and clickhouse-client.");
    }
    this.directory = directory;
    this.server = new ClickHouse(directory, "");
  }

  String url() {
    return server.url();
  }

  /** The file of this name among the server's. */
  Path file(String name) {
    return directory.resolve(name);
  }

  void run(String sql) {
    run(sql, UnaryOperator.identity());
  }

  void insert(String sql, Path rows) {
    run(sql, client -> client.redirectInput(rows.toFile()));
  }

  Path select(String sql, String name) {
    run(sql, client -> client.redirectOutput(file(name).toFile()));
    return file(name);
  }

  private void run(String sql, UnaryOperator<ProcessBuilder> redirects) {
    try {
      Process client =
          redirects
              .apply(
                  new ProcessBuilder(
                      CLIENT.toString(),
                      "--host=127.0.0.1",
                      "--port=" + server.tcpPort(),
                      "--query=" + sql))
              .start();
      client.getOutputStream().close();
      String errors = new String(client.getErrorStream().readAllBytes(), StandardCharsets.UTF_8);
      if (client.onExit().join().exitValue() != 0) {
        throw new IOException(errors);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot run " + sql + ": " + e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    server.close();
  }
}
