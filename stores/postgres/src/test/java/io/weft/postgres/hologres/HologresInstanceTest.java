package io.weft.postgres.hologres;

import io.weft.postgres.Link;
import io.weft.postgres.RowStorePorts;
import io.weft.postgres.Server;
import io.weft.postgres.table.TableName;
import java.sql.SQLException;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** The ports' contracts on a real Hologres. Each test creates one table, and drops it again. */
@EnabledIfEnvironmentVariable(
    named = HologresInstanceTest.URL,
    matches = ".+",
    disabledReason =
        "No Hologres is given. Set WEFT_HOLOGRES_URL to"
            + " jdbc:postgresql://host:port/database?user=…&password=…")
class HologresInstanceTest extends RowStorePorts {
  static final String URL = "WEFT_HOLOGRES_URL";

  private final TableName name =
      new TableName("", "weft_test_" + UUID.randomUUID().toString().replace("-", ""));

  @Override
  protected Server server() {
    return new Server(System.getenv(URL), Map.of(), new Hologres());
  }

  @Override
  protected TableName name() {
    return name;
  }

  @AfterEach
  void dropTable() throws SQLException {
    try (Link link = server().connect()) {
      link.query("DROP VIEW IF EXISTS " + name.sibling(name.table() + "_joined").quoted());
      link.query("DROP TABLE IF EXISTS " + name.quoted());
    }
  }
}
