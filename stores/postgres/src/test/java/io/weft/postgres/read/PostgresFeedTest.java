package io.weft.postgres.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.port.Buckets;
import io.weft.core.port.TableFeed;
import io.weft.postgres.Database;
import io.weft.postgres.Dialect;
import io.weft.postgres.PostgresPeople;
import io.weft.postgres.Relay;
import io.weft.postgres.Server;
import io.weft.postgres.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PostgresFeedTest {
  @RegisterExtension final Database database = new Database();

  @Test
  void eachLoadConnectsOnceAndNoConnectionIsLeftIdle() throws Exception {
    try (Relay relay = new Relay(database.port())) {
      Server server =
          new Server(
              database.url(relay.port()), Map.of("user", "postgres"), new Dialect.Postgres());
      TableFeed feed =
          new PostgresPeople(server, TableName.parse("people")).feed(List.of(0), List.of());
      database.execute("INSERT INTO people VALUES (7, 'a', 'b')");
      List<?> connections = relay.record();
      List<Long> ids = new ArrayList<>();

      try (TableFeed.Cursor cursor = feed.open(Buckets.Range.ALL)) {
        for (int loads = 1; loads <= 2; loads++) {
          TableFeed.Snapshot snapshot = cursor.snapshot();
          snapshot.parts().get(0).read(row -> ids.add(row.getLong(0)));
          assertThat(connections).hasSize(loads);
          awaitNoConnection();
          cursor.changes(snapshot.commit());
        }
      }
      assertThat(ids).containsExactly(7L, 7L);

      try (TableFeed.Cursor cursor = feed.open(Buckets.Range.ALL)) {
        cursor.latest();
        awaitNoConnection();
      }
    }
  }

  private void awaitNoConnection() {
    Awaitility.await().until(() -> database.connections() == 0);
  }
}
