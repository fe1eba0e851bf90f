package io.weft.sql.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.api.LookupTable;
import io.weft.postgres.Database;
import io.weft.postgres.Relay;
import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Metrics;
import io.weft.sql.testing.Prober;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Lookups in PostgreSQL as the table changes and the network fails. */
class RowStoreLookupTest {
  @RegisterExtension final Database db = new Database();
  @RegisterExtension final Lake lake = new Lake();

  @BeforeEach
  void createTable() {
    db.execute(
        "CREATE TABLE dim (id bigint PRIMARY KEY, name text, country text)",
        "INSERT INTO dim VALUES (7, 'a', 'US'), (8, 'b', 'DE')");
  }

  private Session session(String url, String cache) {
    return lake.streaming(1)
        .execute(
            """
            CREATE TEMPORARY TABLE dim (id BIGINT PRIMARY KEY NOT ENFORCED, name STRING, country STRING)
            WITH (%s, 'weft.cache' = '%s', 'weft.refresh-interval' = '50 ms', 'lookup.max-retries' = '1')
            """
                .formatted(db.options("dim", url), cache));
  }

  /** L1, L3 and L9. */
  @ParameterizedTest
  @ValueSource(strings = {"full", "partial", "none"})
  void aRowLeavesTheFilterAndAValueOfANonKeyColumnAndComesBack(String cache) {
    Prober byId =
        Prober.leftJoin(
            session(db.url(), cache), "BIGINT", "d.name", "dim", "f.k = d.id AND d.country = 'US'");
    Prober byCountry =
        Prober.leftJoin(session(db.url(), cache), "STRING", "d.id", "dim", "f.k = d.country");
    assertThat(byId.probe(7L)).containsExactly("a");
    assertThat(byId.probe(8L)).containsExactly("null");
    assertThat(byCountry.probe("US")).containsExactly("7");

    db.execute("UPDATE dim SET country = 'DE' WHERE id = 7");
    byId.await(7L, "null");
    byCountry.await("DE", "7", "8");
    byCountry.await("US", "null");
    db.execute("UPDATE dim SET country = 'US', name = 'c' WHERE id = 7");
    byId.await(7L, "c");
  }

  @Test
  void l2_lookupsThatDifferOnlyInTheirFilterStayApart() {
    String branch =
        "SELECT '%1$s', d.name FROM (SELECT *, PROCTIME() pt FROM (VALUES (CAST(7 AS BIGINT)), (8)) t(k)) f"
            + " JOIN dim FOR SYSTEM_TIME AS OF f.pt d ON f.k = d.id WHERE d.country %2$s 'FR'";
    String below = branch.formatted("below", "<");
    String above = branch.formatted("above", ">");

    for (String union : List.of(below + " UNION ALL " + above, above + " UNION ALL " + below)) {
      assertThat(session(db.url(), "none").rows(union))
          .containsExactlyInAnyOrder("below, b", "above, a");
    }
  }

  @Test
  void l8_missesKeepToTheBudgetAndThePool() {
    Session sql = session(db.url(), "partial").set("parallelism.default", "2");
    sql.execute(
        "CREATE TEMPORARY TABLE facts (k BIGINT, pt AS PROCTIME()) WITH ('connector' = 'datagen', 'rows-per-second' = '1000000', 'fields.k.min' = '0')");
    Job job =
        sql.stream(
                """
                SELECT /*+ LOOKUP('table' = 'd', 'capacity' = '2000') */ d.name FROM facts f
                JOIN dim /*+ OPTIONS('weft.cache.memory' = '4 mb', 'weft.refresh-interval' = '1 h') */ FOR SYSTEM_TIME AS OF f.pt d ON f.k = d.id
                """)
            .job();

    job.await(() ->
        Metrics.ofCache(job).stream()
                .mapToLong(subtask -> subtask.getOrDefault("missCount", 0L))
                .sum()
            > 60_000);

    Map<String, Long> cache = Metrics.ofCache(job).get(0);
    assertThat(cache.get("memoryBytes")).isBetween(1L, 4L << 20);
    assertThat(cache.get("numCachedRecords")).isBetween(1L, 20_000L);
    assertThat(cache.get("loadCount")).as("keys go in batches").isLessThan(30_000);
    assertThat(db.connections()).isBetween(1, 2);
  }

  @ParameterizedTest
  @CsvSource({"none, true, false", "none, true, true", "none, false, true", "partial, true, true"})
  void l10_anOutageIsNeverAMiss(String cache, boolean async, boolean retryHint) throws Exception {
    String retry =
        ", 'retry-predicate' = 'lookup_miss', 'retry-strategy' = 'fixed_delay', 'fixed-delay' = '1 ms', 'max-attempts' = '2'";
    try (Relay relay = new Relay(db.port())) {
      Session sql = session(db.url(relay.port()), cache);
      Script facts = sql.script("facts", "k BIGINT, pt AS PROCTIME()", Script.Mode.INSERTS);
      Changes joined =
          sql.stream(
              "SELECT /*+ LOOKUP('table' = 'd', 'async' = '%s'%s) */ d.name FROM facts f LEFT JOIN dim FOR SYSTEM_TIME AS OF f.pt d ON f.k = d.id"
                  .formatted(async, retryHint ? retry : ""));
      facts.insert(7L);
      joined.await(1);

      relay.setDown(true);
      facts.insert(8L);

      assertThatThrownBy(joined.job()::awaitEnd)
          .hasStackTraceContaining("Cannot look up keys in dim");
      assertThat(joined.all()).containsExactly("+I[a]");
    }
  }

  @Test
  void isAsynchronousByDefaultAndACacheNeedsAnInterval() {
    Session sql =
        lake.streaming(1)
            .execute(
                "CREATE TEMPORARY TABLE dim (id BIGINT, name STRING) WITH ("
                    + db.options("dim")
                    + ")");
    sql.script("facts", "k BIGINT, pt AS PROCTIME()", Script.Mode.INSERTS);
    String query =
        "SELECT d.name FROM facts f JOIN dim %s FOR SYSTEM_TIME AS OF f.pt d ON f.k = d.id";

    assertThat(sql.tables().explainSql(query.formatted(""))).contains("async=[ORDERED");
    assertThatThrownBy(
            () -> sql.tables().explainSql(query.formatted("/*+ OPTIONS('weft.cache' = 'full') */")))
        .hasStackTraceContaining("without 'weft.refresh-interval'");
  }

  @Test
  void servesTheTableFunction() {
    Session sql = session(db.url(), "none");
    sql.tables()
        .createTemporarySystemFunction(
            "person",
            LookupTable.of(sql.tables(), "dim")
                .select("name")
                .where("country < 'FR'")
                .function("id"));

    assertThat(
            sql.rows(
                "SELECT name FROM (VALUES (CAST(7 AS BIGINT)), (8)) f(k), LATERAL TABLE(person(k))"))
        .containsExactly("b");
  }

  @Test
  void aBatchScanReadsEachRowOnceInParallelSlices() {
    db.execute(
        "CREATE TABLE big (grp text, id int, pad text, PRIMARY KEY (grp, id))",
        "INSERT INTO big SELECT 'g' || i % 2, i, repeat('x', 150) FROM generate_series(1, 30000) i");
    Session sql = lake.session("weft-paimon", RuntimeExecutionMode.BATCH, 3);
    sql.execute(
        "CREATE TEMPORARY TABLE big (grp STRING, id INT, pad STRING) WITH (%s, 'scan.parallelism' = '3')"
            .formatted(db.options("big")));
    String sessions =
        "SELECT idx_scan + seq_scan FROM pg_stat_user_tables WHERE relid = 'big'::regclass";
    long before = Long.parseLong(db.value(sessions));

    assertThat(sql.rows("SELECT COUNT(*), COUNT(DISTINCT id) FROM big"))
        .containsExactly("30000, 30000");
    // The sample, and three slices.
    Awaitility.await().until(() -> Long.parseLong(db.value(sessions)) >= before + 4);
    assertThat(sql.rows("SELECT COUNT(*) FROM big")).containsExactly("30000");
    assertThat(sql.rows("SELECT id FROM big WHERE id > 29998 AND grp = 'g0'"))
        .containsExactly("30000");
    assertThat(sql.rows("SELECT id FROM big LIMIT 5")).hasSize(5);
  }
}
