package io.weft.sql.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.postgres.Database;
import io.weft.sql.clickhouse.LocalServer;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Metrics;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.io.IOException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The page of metrics lists exactly what Weft's code registers in running jobs. */
class MetricsPageTest {
  private static final Pattern ROW = Pattern.compile("(?m)^\\| `(.*?)` \\| (\\w+) \\|");
  private static final String WIDE =
      """
      CREATE TABLE wide (id BIGINT PRIMARY KEY NOT ENFORCED, v BIGINT, a BIGINT)
      WITH ('weft.join' = 'left', 'fields.v.sequence-group' = 'a', %s)
      """;
  private static final String WRITE = "INSERT INTO wide SELECT id, id, id FROM input";
  private static final String LOOK_UP =
      "SELECT w.a FROM input AS i JOIN wide %s FOR SYSTEM_TIME AS OF i.proc AS w ON i.id = w.id";

  @RegisterExtension final Database db = new Database();
  @RegisterExtension final Lake lake = new Lake();

  @Test
  void onPaimon() {
    Session sql = session().execute(WIDE.formatted("'bucket' = '1'"));

    assertRegisters(sql.start(WRITE), "Wide tables");
    assertRegisters(sql.stream(LOOK_UP.formatted("")).job(), "Lookups");
    assertRegisters(
        sql.stream(LOOK_UP.formatted("/*+ OPTIONS('weft.wait-for-match' = '1 s') */")).job(),
        "Lookups",
        "Waiting lookups");
    assertRegisters(sql.stream("SELECT * FROM wide").job());
  }

  @Test
  void onPostgres() {
    Session sql =
        lake.create(
            session(), WIDE.formatted(db.options("wide") + ", 'weft.create-table' = 'true'"));

    assertRegisters(sql.start(WRITE), "Wide tables");
    assertRegisters(sql.stream(LOOK_UP.formatted("")).job(), "Lookups");
    assertRegisters(sql.stream("SELECT * FROM wide").job());
  }

  @Test
  void onClickHouse() throws IOException {
    try (LocalServer server = new LocalServer(lake.directory().resolve("server"), "")) {
      server.create("ids", "(id Int64) ENGINE = MergeTree ORDER BY id");
      Session sql =
          session()
              .execute(server.ddl("ids", "id BIGINT", "sink.delivery-guarantee", "at-least-once"));

      assertRegisters(sql.start("INSERT INTO ids SELECT id FROM input"), "ClickHouse");
    }
  }

  @Test
  void noMetricStandsOutsideThoseSections() {
    assertThat(rows(Page.read("docs/metrics.md").text()))
        .containsExactlyElementsOf(
            listed("Lookups", "Waiting lookups", "Wide tables", "ClickHouse").toList());
  }

  private Session session() {
    Session sql = lake.streaming(1);
    sql.script("input", "id BIGINT, proc AS PROCTIME()", Script.Mode.INSERTS);
    return sql;
  }

  private static void assertRegisters(Job job, String... sections) {
    // All operators have been opened once a checkpoint has passed them.
    job.checkpoint();
    assertThat(Metrics.registeredByWeft(job))
        .containsExactlyInAnyOrderElementsOf(listed(sections).toList());
    job.cancel();
  }

  private static Stream<String> listed(String... sections) {
    return Stream.of(sections)
        .map(Page.read("docs/metrics.md")::section)
        .flatMap(MetricsPageTest::rows);
  }

  private static Stream<String> rows(String text) {
    return ROW.matcher(text)
        .results()
        .map(row -> row.group(2) + " " + row.group(1).replace(".<name>", ""));
  }
}
