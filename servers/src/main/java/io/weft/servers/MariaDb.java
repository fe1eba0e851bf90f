package io.weft.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.NetUtils;
import org.jspecify.annotations.Nullable;

/** Debian's MariaDB on loopback, with a directory and a port of its own. */
public final class MariaDb implements AutoCloseable {
  private static final Path SERVER = Path.of("/usr/sbin/mariadbd");
  private final Path directory;
  private final NetUtils.Port port;
  private Process process;

  public MariaDb() throws IOException, InterruptedException {
    if (!isInstalled()) {
      throw new IOException("Cannot find " + SERVER + ". Install Debian's mariadb-server.");
    }
    directory = Files.createTempDirectory("weft-mariadb");
    port = NetUtils.getAvailablePort();
    Files.createDirectories(directory.resolve("data/shop"));
    start();
    // New files survive a kill only once the server has been stopped in order.
    process.destroy();
    process.waitFor();
    start();
  }

  public static boolean isInstalled() {
    return Files.isExecutable(SERVER);
  }

  public void start() throws IOException, InterruptedException {
    process =
        new ProcessBuilder(
                SERVER.toString(),
                "--no-defaults",
                "--user=" + System.getProperty("user.name"),
                "--datadir=" + directory.resolve("data"),
                "--socket=" + directory.resolve("socket"),
                "--bind-address=127.0.0.1",
                "--port=" + port.getPort(),
                "--skip-grant-tables",
                "--character-set-server=utf8mb4",
                "--innodb-buffer-pool-size=512M")
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("log").toFile())
            .start();
    while (!answers()) {
      if (process.waitFor(50, TimeUnit.MILLISECONDS)) {
        throw new IOException(
            "Cannot start MariaDB: " + Files.readString(directory.resolve("log")));
      }
    }
  }

  private boolean answers() {
    try {
      execute("SELECT 1");
      return true;
    } catch (SQLException notYet) {
      return false;
    }
  }

  public long pid() {
    return process.pid();
  }

  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  public String url() {
    return "jdbc:mysql://127.0.0.1:%d/shop?sslMode=DISABLED".formatted(port.getPort());
  }

  /** The options of a DDL for this table. */
  public String options(String table) {
    return "'connector' = 'jdbc', 'url' = '%s', 'username' = 'weft', 'password' = '', 'table-name' = '%s'"
        .formatted(url(), table);
  }

  /** Runs statements, and returns the last one's first value, if it has one. */
  public @Nullable String execute(String... statements) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url(), "weft", "");
        Statement statement = connection.createStatement()) {
      String value = null;
      for (String sql : statements) {
        value =
            statement.execute(sql) && statement.getResultSet().next()
                ? statement.getResultSet().getString(1)
                : null;
      }
      return value;
    }
  }

  @Override
  public void close() throws IOException {
    kill();
    IOUtils.closeQuietly(port);
    FileUtils.deleteDirectory(directory.toFile());
  }
}
