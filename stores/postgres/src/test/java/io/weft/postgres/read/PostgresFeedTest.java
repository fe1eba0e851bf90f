package io.weft.postgres.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.port.Buckets;
import io.weft.core.port.TableFeed;
import io.weft.core.store.Workers;
import io.weft.postgres.Database;
import io.weft.postgres.Dialect;
import io.weft.postgres.PostgresPeople;
import io.weft.postgres.Relay;
import io.weft.postgres.Server;
import io.weft.postgres.table.TableName;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.IOUtils;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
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

  @Test
  @Timeout(120)
  void aLoadFailsOnceItsConnectionHasFallenSilent() throws Exception {
    try (Relay relay = new Relay(database.port());
        TableFeed.Cursor cursor = impatientFeed(relay).open(Buckets.Range.ALL)) {
      database.execute("INSERT INTO people SELECT i, 'a', 'b' FROM generate_series(1, 100) AS i");
      TableFeed.Part table = cursor.snapshot().parts().getFirst();

      assertThatThrownBy(() -> table.read(_ -> relay.stallOpen()))
          .hasMessageEndingWith(
              "No answer has come for 2 s ('properties.socketTimeout'), and the server is not at work on one.");
    }
  }

  @Test
  void aLoadOutlastsTheTimeoutWhileTheServerIsAtWork() throws Exception {
    try (Relay relay = new Relay(database.port());
        TableFeed.Cursor cursor = impatientFeed(relay).open(Buckets.Range.ALL);
        Connection other = database.connect()) {
      database.execute("INSERT INTO people VALUES (7, 'a', 'b')");
      TableFeed.Part table = cursor.snapshot().parts().getFirst();
      other.setAutoCommit(false);
      other.createStatement().execute("LOCK TABLE people");
      List<?> looks = relay.record();
      List<Long> ids = new ArrayList<>();

      Workers.run(
          2,
          worker -> {
            if (worker == 0) {
              table.read(row -> ids.add(row.getLong(0)));
            } else {
              Awaitility.await().atMost(Duration.ofMinutes(1)).until(() -> looks.size() > 2);
              IOUtils.closeQuietly(other);
            }
          });

      assertThat(ids).containsExactly(7L);
    }
  }

  private TableFeed impatientFeed(Relay relay) throws Exception {
    Server server =
        new Server(
            database.url(relay.port()),
            Map.of("user", "postgres", "socketTimeout", "2"),
            new Dialect.Postgres());
    return new PostgresPeople(server, TableName.parse("people")).feed(List.of(0), List.of());
  }

  private void awaitNoConnection() {
    Awaitility.await().until(() -> database.connections() == 0);
  }
}
