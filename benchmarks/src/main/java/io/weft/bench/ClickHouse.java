package io.weft.bench;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.time.Deadline;

/** Debian's ClickHouse server on loopback, and its command-line client. */
final class ClickHouse implements Closeable {
  private static final Path SERVER = Path.of("/usr/sbin/clickhouse-server");
  private static final Path CLIENT = Path.of("/usr/bin/clickhouse-client");
  private static final Duration START_LIMIT = Duration.ofMinutes(1);
  private static final String CONFIG =
      """
      <yandex>
        <logger><level>information</level><console>1</console></logger>
        <listen_host>127.0.0.1</listen_host>
        <http_port>%d</http_port><tcp_port>%d</tcp_port>
        <path>%s/</path>
        <mark_cache_size>5368709120</mark_cache_size>
        <profiles><default/></profiles><quotas><default/></quotas>
        <users><default>
          <password/><networks><ip>127.0.0.1</ip></networks><profile>default</profile><quota>default</quota>
        </default></users>
      </yandex>
      """;

  private final Path directory;
  private int httpPort;
  private int tcpPort;
  private Process process;

  static boolean isInstalled() {
    return Files.isExecutable(SERVER) && Files.isExecutable(CLIENT);
  }

  ClickHouse(Path directory) throws IOException {
    if (!isInstalled()) {
      throw new IllegalStateException(
          "Cannot start ClickHouse. Install Debian's packages clickhouse-server and clickhouse-client.");
    }
    this.directory = Files.createDirectory(directory);
    process = launch();
    Deadline deadline = Deadline.fromNow(START_LIMIT);
    while (!Files.readString(log()).contains("Ready for connections")) {
      if (deadline.isOverdue()) {
        close();
        throw new IOException("Cannot start ClickHouse: " + Files.readString(log()));
      }
      if (!process.isAlive()) {
        // A port was taken meanwhile.
        process = launch();
      }
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
  }

  private Process launch() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket http = new ServerSocket(0, 1, loopback);
        ServerSocket tcp = new ServerSocket(0, 1, loopback)) {
      httpPort = http.getLocalPort();
      tcpPort = tcp.getLocalPort();
    }
    Path config =
        Files.writeString(
            directory.resolve("config.xml"), CONFIG.formatted(httpPort, tcpPort, directory));
    return new ProcessBuilder(SERVER.toString(), "--config-file=" + config)
        .directory(directory.toFile())
        .redirectErrorStream(true)
        .redirectOutput(log().toFile())
        .start();
  }

  private Path log() {
    return directory.resolve("log");
  }

  String url() {
    return "http://127.0.0.1:" + httpPort;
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
                      CLIENT.toString(), "--host=127.0.0.1", "--port=" + tcpPort, "--query=" + sql))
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
    process.destroyForcibly().onExit().join();
  }
}
