package io.weft.sql.module;

import io.weft.servers.MariaDb;
import java.sql.SQLException;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * One MariaDB for a test class, which is skipped where there is none, unless servers are required.
 */
final class WithMariaDb implements BeforeAllCallback, BeforeEachCallback, AfterAllCallback {
  MariaDb server;

  @Override
  public void beforeAll(ExtensionContext context) throws Exception {
    if (isNested(context)) {
      return;
    }
    if (MariaDb.isInstalled() || "required".equals(System.getProperty("weft.servers"))) {
      server = new MariaDb();
    } else {
      System.err.println(
          "Skipping " + context.getDisplayName() + ": Debian's mariadb-server is not installed.");
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) throws SQLException {
    Assumptions.assumeTrue(server != null, "Debian's mariadb-server is not installed.");
    server.execute("DROP DATABASE shop", "CREATE DATABASE shop");
  }

  @Override
  public void afterAll(ExtensionContext context) throws Exception {
    if (server != null && !isNested(context)) {
      server.close();
    }
  }

  private static boolean isNested(ExtensionContext context) {
    return context.getRequiredTestClass().isMemberClass();
  }
}
