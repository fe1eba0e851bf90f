package io.weft.postgres;

import io.weft.postgres.table.TableName;
import org.junit.jupiter.api.extension.RegisterExtension;

class PostgresPortsTest extends RowStorePorts {
  @RegisterExtension final Database database = new Database();

  @Override
  protected Server server() {
    return database.server();
  }

  @Override
  protected TableName name() {
    return TableName.parse("people");
  }
}
