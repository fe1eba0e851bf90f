package io.weft.postgres.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.postgres.Link;
import io.weft.postgres.Server;
import io.weft.postgres.hologres.Hologres;
import io.weft.postgres.read.PostgresQuery;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.table.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** A snapshot, a restore and changes on a real Hologres, in a table that is dropped again. */
@EnabledIfEnvironmentVariable(
    named = BinlogInstanceTest.URL,
    matches = ".+",
    disabledReason = "No Hologres is given. Set WEFT_HOLOGRES_URL.")
class BinlogInstanceTest {
  static final String URL = "WEFT_HOLOGRES_URL";

  @Test
  @Timeout(300)
  void theFoldEqualsTheTable() throws Exception {
    Server server = new Server(System.getenv(URL), Map.of(), new Hologres());
    TableName name =
        new TableName("", "weft_test_" + UUID.randomUUID().toString().replace("-", ""));
    RowType type =
        RowType.of(new LogicalType[] {new IntType(false), new IntType()}, new String[] {"id", "v"});
    DeclaredTable table =
        new DeclaredTable(
            server, name, type, List.of("id"), List.of(), null, false, 1, Duration.ZERO);
    try (Link link = server.connect()) {
      link.query(
          "CREATE TABLE "
              + name
              + " (id int PRIMARY KEY, v int) WITH (orientation = 'row,column', binlog_level = 'replica')");
      try {
        link.query("INSERT INTO " + name + " SELECT i, 0 FROM generate_series(1, 500) i");
        Fold fold =
            new Fold(
                new Binlog(
                    table,
                    new PostgresQuery(table, List.of(0, 1), List.of(), 16),
                    Start.Mode.SNAPSHOT));
        fold.read(shard -> true, Client::new, f -> f.rows.size() >= 200);
        for (String write :
            List.of(
                "UPDATE %s SET v = 1 WHERE id < 400",
                "DELETE FROM %s WHERE id > 450", "INSERT INTO %s VALUES (0, 2)")) {
          link.query(write.formatted(name));
          List<String> rows =
              link.query("SELECT id, v FROM " + name).stream()
                  .map(row -> String.join(", ", row))
                  .toList();
          fold.read(
              shard -> true,
              Client::new,
              f -> f.pastSnapshot && Set.copyOf(f.rows).equals(Set.copyOf(rows)));

          assertThat(fold.rows).containsExactlyInAnyOrderElementsOf(rows);
        }
      } finally {
        link.query("DROP TABLE " + name);
      }
    }
  }
}
