package io.weft.sql.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.awaitility.Awaitility;

/** Debian's ClickHouse on a loopback port, with its data in a directory of the test's. */
final class LocalServer implements Endpoint, AutoCloseable {
  private static final Path BINARY = Path.of("/usr/sbin/clickhouse-server");

  private final String password;
  private final Path directory;
  private volatile int port;
  private Process process;

  LocalServer(Path directory, String password) throws IOException {
    this.password = password;
    String missing = "Install Debian's package clickhouse-server.";
    if ("required".equals(System.getProperty("weft.servers"))) {
      assertThat(BINARY).as(missing).isExecutable();
    }
    assumeTrue(Files.isExecutable(BINARY), missing);
    this.directory = Files.createDirectories(directory);
    start();
  }

  /** Starts on a new port, and on yet another if that has just been taken. */
  void start() throws IOException {
    launch();
    Awaitility.await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(
            () -> {
              if (!process.isAlive()) {
                launch();
              }
              return run("SELECT data_path FROM system.databases")
                  .toString()
                  .contains(directory.toString());
            });
  }

  private void launch() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Path config = directory.resolve("config.xml");
    Files.writeString(
        config,
        """
        <yandex>
          <logger><level>warning</level><console>1</console></logger>
          <listen_host>127.0.0.1</listen_host>
          <http_port>%d</http_port>
          <path>%s/</path>
          <timezone>Europe/Berlin</timezone>
          <mark_cache_size>5368709120</mark_cache_size>
          <keep_alive_timeout>600</keep_alive_timeout>
          <profiles><default>
            <allow_experimental_low_cardinality_type>1</allow_experimental_low_cardinality_type>
          </default></profiles>
          <quotas><default/></quotas>
          <users><default>
            <password>%s</password>
            <networks><ip>127.0.0.1</ip></networks>
            <profile>default</profile>
            <quota>default</quota>
          </default></users>
        </yandex>
        """
            .formatted(port, directory, password));
    process =
        new ProcessBuilder(BINARY.toString(), "--config-file=" + config)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("log").toFile())
            .start();
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public String url() {
    return "http://127.0.0.1:" + port;
  }

  @Override
  public String password() {
    return password;
  }

  @Override
  public void close() {
    kill();
  }
}
