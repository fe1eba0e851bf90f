package io.weft.postgres.hologres;

import io.weft.postgres.Database;
import io.weft.postgres.RowStorePorts;
import io.weft.postgres.Server;
import io.weft.postgres.table.TableName;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The ports' contracts with Hologres's statements, run on PostgreSQL. */
class HologresPortsTest extends RowStorePorts {
  @RegisterExtension final Database db = new Database();
  @RegisterExtension final StandIn hologres = new StandIn(db);

  @Override
  protected Server server() {
    return hologres.server();
  }

  @Override
  protected TableName name() {
    return new TableName(db.schema(), "it's \"t\"");
  }
}
