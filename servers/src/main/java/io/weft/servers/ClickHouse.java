package io.weft.servers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.time.Deadline;

/** Debian's ClickHouse on loopback, with its files in a directory of the caller's. */
public final class ClickHouse implements AutoCloseable {
  private static final Path SERVER = Path.of("/usr/sbin/clickhouse-server");
  private static final Duration START_LIMIT = Duration.ofMinutes(1);

  private final Path directory;
  private final String password;
  private volatile int httpPort;
  private int tcpPort;
  private Process process;

  /** Starts it, with this password for the user {@code default}. */
  public ClickHouse(Path directory, String password) throws IOException {
    if (!isInstalled()) {
      throw new IOException("Cannot find " + SERVER + ". Install Debian's clickhouse-server.");
    }
    this.directory = Files.createDirectories(directory);
    this.password = password;
    start();
  }

  public static boolean isInstalled() {
    return Files.isExecutable(SERVER);
  }

  /** Starts on new ports, and on yet others if one has just been taken. */
  public void start() throws IOException {
    process = launch();
    Deadline deadline = Deadline.fromNow(START_LIMIT);
    while (!Files.readString(log()).contains("Ready for connections")) {
      if (deadline.isOverdue()) {
        kill();
        throw new IOException("Cannot start ClickHouse: " + Files.readString(log()));
      }
      if (!process.isAlive()) {
        process = launch();
      }
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
  }

  private Process launch() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket http = new ServerSocket(0, 1, loopback);
        ServerSocket tcp = new ServerSocket(0, 1, loopback)) {
      httpPort = http.getLocalPort();
      tcpPort = tcp.getLocalPort();
    }
    Path config = Files.writeString(directory.resolve("config.xml"), config());
    return new ProcessBuilder(SERVER.toString(), "--config-file=" + config)
        .directory(directory.toFile())
        .redirectErrorStream(true)
        .redirectOutput(log().toFile())
        .start();
  }

  /** Its zone is not UTC, so that a client which ignores it is found out. */
  private String config() {
    return """
    <yandex>
      <logger><level>information</level><console>1</console></logger>
      <listen_host>127.0.0.1</listen_host>
      <http_port>%d</http_port><tcp_port>%d</tcp_port>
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
        <networks><ip>127.0.0.1</ip></networks><profile>default</profile><quota>default</quota>
      </default></users>
    </yandex>
    """
        .formatted(httpPort, tcpPort, directory, password);
  }

  private Path log() {
    return directory.resolve("log");
  }

  public String url() {
    return "http://127.0.0.1:" + httpPort;
  }

  /** That of the native protocol. */
  public int tcpPort() {
    return tcpPort;
  }

  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }
}
