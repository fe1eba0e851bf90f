package io.weft.sql.module;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.postgres.Database;
import io.weft.postgres.hologres.StandIn;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Prober;
import io.weft.sql.testing.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code LOAD MODULE weft} changes, leaves alone and refuses. */
class ModuleTest {
  private static final String LOOKUP =
      "SELECT d.v FROM (SELECT k, PROCTIME() pt FROM (VALUES 1, 2) AS v (k)) f JOIN %s FOR SYSTEM_TIME AS OF f.pt d ON d.id = f.k";

  @RegisterExtension final Database db = new Database();
  @RegisterExtension final StandIn hologres = new StandIn(db);
  @RegisterExtension final Lake lake = new Lake();

  private String jdbc(String table) {
    return "'connector' = 'jdbc', 'url' = '%s', 'username' = 'postgres', 'password' = 'any', 'table-name' = '%s'"
        .formatted(db.url(), table);
  }

  @ParameterizedTest
  @ValueSource(strings = {"weft-paimon", "paimon"})
  void tablesWithoutAnOptionKeepTheirPlans(String catalog) {
    Session sql =
        lake.session(catalog, RuntimeExecutionMode.STREAMING, 1)
            .execute(
                "CREATE TABLE kept (id INT PRIMARY KEY NOT ENFORCED, v STRING, w STRING)",
                "USE CATALOG default_catalog",
                "CREATE TEMPORARY TABLE dim (id INT, v STRING, w STRING) WITH (%s)"
                    .formatted(jdbc("dim")));
    List<String> queries =
        List.of(
            LOOKUP.formatted("dim"),
            LOOKUP.formatted("lake.`default`.kept"),
            "INSERT INTO dim SELECT * FROM dim WHERE id > 3",
            "SELECT v FROM lake.`default`.kept UNION ALL SELECT w FROM lake.`default`.kept",
            "SELECT v FROM dim UNION ALL SELECT w FROM dim");
    Function<String, String> plan =
        query -> sql.tables().explainSql(query).replaceAll("\\$cor\\d+", "");
    List<String> before = queries.stream().map(plan).toList();

    sql.execute("LOAD MODULE weft");

    assertThat(queries).map(plan).isEqualTo(before);
  }

  @Test
  void aWideTableIsStillOneWhenItsScansAreMerged() {
    Session sql =
        lake.batch()
            .execute(
                "LOAD MODULE weft",
                """
                CREATE TABLE wide (id INT PRIMARY KEY NOT ENFORCED, a INT, b INT) WITH ('bucket' = '1', 'weft.join' = 'inner',
                  'fields.a.sequence-group' = '', 'fields.b.sequence-group' = '')\
                """,
                "INSERT INTO wide VALUES (1, 10, 20), (2, 30, CAST(NULL AS INT))",
                "CREATE TABLE twin LIKE wide");

    assertThat(sql.rows("SELECT a FROM wide UNION ALL SELECT b FROM wide"))
        .containsExactlyInAnyOrder("10", "20");
    assertThat(lake.table("twin").options())
        .containsKey("weft.join")
        .doesNotContainKey("connector");
  }

  @Test
  void aJdbcTableOnPostgresGetsWeftsSinkAndLookupsAndKeepsItsScan() {
    db.execute("CREATE TABLE dim (id int PRIMARY KEY, v text, w text)");
    Session sql =
        lake.withoutCheckpoints(1)
            .execute(
                "LOAD MODULE weft",
                """
                CREATE TEMPORARY TABLE dim (id INT PRIMARY KEY NOT ENFORCED, v STRING, w STRING) WITH (%s, 'driver' = 'org.postgresql.Driver',
                  'sink.buffer-flush.max-rows' = '0', 'sink.buffer-flush.interval' = '1 s', 'sink.max-retries' = '3', 'scan.fetch-size' = '0',
                  'lookup.cache.max-rows' = '10', 'lookup.cache.ttl' = '1 min', 'weft.max-staleness' = '1 min')\
                """
                    .formatted(jdbc("dim")),
                "INSERT INTO dim (id, v) VALUES (1, 'a')",
                "INSERT INTO dim (id, w) VALUES (1, 'b')");

    assertThat(db.rows("SELECT * FROM dim")).containsExactly("1, a, b");
    assertThat(sql.rows("SELECT v FROM dim UNION ALL SELECT w FROM dim"))
        .containsExactlyInAnyOrder("a", "b");
    assertThat(sql.tables().explainSql(LOOKUP.formatted("dim"))).contains("async=");
    assertThat(
            sql.tables()
                .explainSql(
                    "SELECT * FROM dim /*+ OPTIONS('weft.changelog' = 'true') */",
                    ExplainDetail.CHANGELOG_MODE))
        .contains("I,UB,UA,D");
    assertThat(
            sql.tables()
                .explainSql(
                    "SELECT v FROM %1$s UNION ALL SELECT w FROM %1$s"
                        .formatted("dim /*+ OPTIONS('weft.changelog' = 'true') */")))
        .as("its changelogs are merged")
        .contains("Reused(");
    Prober prober = Prober.leftJoin(sql, "INT", "d.w", "dim", "d.id = f.k AND d.v = 'a'");
    assertThat(prober.probe(1)).containsExactly("b");
    db.execute("DELETE FROM dim");
    assertThat(prober.probe(1)).as("the connector's cache options apply").containsExactly("b");
  }

  @Test
  void aHintIsEnoughAndASubqueryStaysWithTheConnector() {
    db.execute("CREATE TABLE dim AS SELECT 1 id, 'a' v");
    Session sql =
        lake.withoutCheckpoints(1)
            .execute(
                "LOAD MODULE weft",
                "CREATE TEMPORARY TABLE dim (id INT, v STRING) WITH (%s)"
                    .formatted(jdbc("(SELECT id, upper(v) v FROM dim) q")));

    assertThat(
            sql.rows(
                LOOKUP.formatted(
                    "dim /*+ OPTIONS('weft.cache' = 'full', 'weft.refresh-interval' = '1 h') */")))
        .containsExactly("A");
  }

  @Test
  void twoJoinsThatFlinkTakesForOneAreRefused() throws IOException {
    Path first = Files.writeString(lake.directory().resolve("first.csv"), "1,a\n");
    Path second = Files.writeString(lake.directory().resolve("second.csv"), "1,b\n");
    Session sql =
        lake.withoutCheckpoints(1)
            .execute(
                "LOAD MODULE weft",
                "CREATE TEMPORARY TABLE dim (id INT, v STRING) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv', 'weft.refresh-interval' = '1 h')"
                    .formatted(first.toUri()));
    String plain = LOOKUP.formatted("dim");
    String hinted = LOOKUP.formatted("dim /*+ OPTIONS('path' = '%s') */".formatted(second.toUri()));

    assertThatThrownBy(() -> sql.rows(plain + " UNION ALL " + hinted))
        .hasStackTraceContaining("Cannot look up in lake.default.dim with different OPTIONS hints");
    assertThat(sql.rows(plain + " UNION ALL " + plain + " UNION ALL " + hinted + " AND d.v <> 'c'"))
        .containsExactlyInAnyOrder("a", "a", "b");
  }

  @Test
  void aHologresTableNeedsNoConnectorOfItsOwn() {
    db.execute("CREATE TABLE dim (id int PRIMARY KEY, v text)");
    Session sql =
        lake.withoutCheckpoints(1)
            .execute(
                "LOAD MODULE weft",
                "CREATE TEMPORARY TABLE dim (id INT PRIMARY KEY NOT ENFORCED, v STRING) WITH (%s, 'weft.cache' = 'none', 'mutateType' = 'insertOrUpdate', 'ignoreDelete' = 'false')"
                    .formatted(hologres.options("dim").replace("weft-hologres", "hologres")),
                "INSERT INTO dim VALUES (2, 'b')");

    assertThat(sql.rows(LOOKUP.formatted("dim"))).containsExactly("b");
  }

  @Test
  void aConnectorThatCannotProjectIsStillScanned() {
    Session sql =
        lake.withoutCheckpoints(1)
            .execute(
                "LOAD MODULE weft",
                """
                CREATE TEMPORARY TABLE made (id INT, v INT) WITH ('connector' = 'datagen', 'number-of-rows' = '2',
                  'fields.v.min' = '5', 'fields.v.max' = '5', 'weft.cache' = 'full')\
                """);

    assertThat(sql.rows("SELECT v FROM made")).containsExactly("5", "5");
  }

  @Test
  void whatCannotBeServedIsRefusedAtPlanning() {
    Session sql = lake.streaming(1).execute("LOAD MODULE weft");
    String files =
        "'connector' = 'filesystem', 'path' = '%s', 'format' = "
            .formatted(lake.directory().toUri());
    String every = ", 'weft.refresh-interval' = '1 s'";
    Map.of(
            files + "'csv', 'weft.cache' = 'full'", "without 'weft.refresh-interval'",
            files + "'csv', 'weft.cach' = 'full'", "Did you mean 'weft.cache'?",
            files + "'csv', 'weft.join' = 'left'", "Weft serves only lookups",
            files + "'csv', 'weft.cache' = 'partial'" + every,
                "'filesystem' has no lookup function",
            files + "'csv', 'weft.wait-for-match' = '1 s'" + every,
                "'filesystem' has no lookup function",
            files + "'csv', 'source.monitor-interval' = '1 s'" + every,
                "has a scan that never ends",
            files + "'debezium-json'" + every, "reads a changelog, not the table's rows",
            "'connector' = 'datagen', 'number-of-rows' = '1'" + every,
                "scans with neither a Source nor an InputFormat",
            jdbc("dim").replace("?", "?password=s3cr3t&")
                    + ", 'weft.cache' = 'none', 'sink.parallel' = '1'",
                "Did you mean 'sink.parallelism'?")
        .forEach((options, reason) -> {
          sql.execute(
              "DROP TEMPORARY TABLE IF EXISTS dim",
              "CREATE TEMPORARY TABLE dim (id INT, v STRING) WITH (%s)".formatted(options));
          Throwable refusal =
              catchThrowable(() -> sql.tables().explainSql(LOOKUP.formatted("dim")));
          assertThat(refusal).as(options).hasStackTraceContaining(reason);
          assertThat(ExceptionUtils.stringifyException(refusal)).doesNotContain("s3cr3t");
        });
  }
}
