package io.weft.sql.clickhouse;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.weft.servers.ClickHouse;
import java.io.IOException;
import java.nio.file.Path;

/** Debian's ClickHouse for a test, which is skipped without it unless servers are required. */
public final class LocalServer implements Endpoint, AutoCloseable {
  private final ClickHouse server;
  private final String password;

  public LocalServer(Path directory, String password) throws IOException {
    assumeTrue(
        ClickHouse.isInstalled() || "required".equals(System.getProperty("weft.servers")),
        "Install Debian's package clickhouse-server.");
    this.server = new ClickHouse(directory, password);
    this.password = password;
  }

  void start() throws IOException {
    server.start();
  }

  void kill() {
    server.kill();
  }

  @Override
  public String url() {
    return server.url();
  }

  @Override
  public String password() {
    return password;
  }

  @Override
  public void close() {
    server.close();
  }
}
