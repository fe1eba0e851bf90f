package io.weft.sql.module;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.api.LookupTable;
import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Prober;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.sql.SQLException;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Dimensions in MariaDB, through Flink's JDBC connector. */
class MariaDbTest {
  private static final String FULL = "'weft.cache' = 'full', 'weft.refresh-interval' = '30 ms'";
  private static final String PARTIAL =
      "'weft.cache' = 'partial', 'weft.refresh-interval' = '30 ms'";

  @RegisterExtension static final WithMariaDb MARIA = new WithMariaDb();
  @RegisterExtension final Lake lake = new Lake();

  private Session declare(String options) throws SQLException {
    create();
    return lake.streaming(1)
        .execute(
            "LOAD MODULE weft",
            "CREATE TEMPORARY TABLE dim (id INT PRIMARY KEY NOT ENFORCED, name STRING, country STRING) WITH (%s, %s)"
                .formatted(MARIA.server.options("dim"), options));
  }

  private static void create() throws SQLException {
    MARIA.server.execute(
        "CREATE TABLE dim (id int PRIMARY KEY, name varchar(20), country varchar(2))",
        "INSERT INTO dim VALUES (7, 'Zoë', 'US'), (8, 'bo', 'us'), (9, 'Bo', 'DE')");
  }

  @ParameterizedTest
  @ValueSource(strings = {FULL, PARTIAL})
  void aRowLeavesAFilterAndComesBackAndTheTableIsReplaced(String cache) throws Exception {
    Prober prober =
        Prober.leftJoin(declare(cache), "INT", "d.name", "dim", "d.id = f.k AND d.country = 'US'");
    assertThat(List.of(7, 8, 9)).flatMap(prober::probe).containsExactly("Zoë", "null", "null");
    MARIA.server.execute("UPDATE dim SET country = 'DE' WHERE id = 7");
    prober.await(7, "null");
    MARIA.server.execute("UPDATE dim SET country = 'US' WHERE id = 7");
    prober.await(7, "Zoë");

    MARIA.server.execute(
        "CREATE TABLE fresh LIKE dim",
        "INSERT INTO fresh VALUES (1, 'new', 'US')",
        "RENAME TABLE dim TO old, fresh TO dim");
    prober.await(1, "new");
    prober.await(7, "null");
    prober.job().cancel();
    Awaitility.await()
        .untilAsserted(() ->
            assertThat(
                    MARIA.server.execute(
                        "SELECT count(*) FROM information_schema.processlist WHERE db = 'shop'"))
                .isEqualTo("1"));
  }

  @ParameterizedTest
  @ValueSource(strings = {FULL, PARTIAL})
  void textIsComparedAsFlinkDoesAndARowMovesToAnotherValue(String cache) throws Exception {
    Prober prober =
        Prober.leftJoin(
            declare(cache), "STRING", "d.id", "dim", "d.country = f.k AND d.name <> 'BO'");
    assertThat(List.of("US", "us", "Us", "DE"))
        .flatMap(prober::probe)
        .containsExactly("7", "8", "null", "9");
    MARIA.server.execute("UPDATE dim SET country = 'DE' WHERE id = 7");
    prober.await("DE", "7", "9");
    prober.await("US", "null");
  }

  @Test
  void aReplicaOutlivesItsTableAndItsServer() throws Exception {
    Prober prober = Prober.leftJoin(declare(FULL), "INT", "d.name", "dim", "d.id = f.k");
    prober.await(7, "Zoë");
    MARIA.server.execute("DROP TABLE dim");
    MARIA.server.kill();
    assertThat(prober.probe(7)).containsExactly("Zoë");
    MARIA.server.start();
    MARIA.server.execute(
        "CREATE TABLE dim (id int PRIMARY KEY, name text, country text) SELECT 7 id, 'again' name, 'US' country");
    prober.await(7, "again");
    assertThat(prober.job().restarts()).isZero();
  }

  @Test
  void anErrorOfTheStoreIsNoMiss() throws Exception {
    Session sql = declare("'weft.cache' = 'none', 'lookup.max-retries' = '0'");
    Prober prober = Prober.leftJoin(sql, "INT", "d.name", "dim", "d.id = f.k");
    prober.await(7, "Zoë");
    MARIA.server.execute("DROP TABLE dim");
    assertThatThrownBy(() -> prober.probe(7))
        .hasStackTraceContaining("Table 'shop.dim' doesn't exist");
  }

  @Test
  void aFactWaitsForItsRowButNotForOneThatIsFilteredOut() throws Exception {
    Session sql = declare(PARTIAL + ", 'weft.wait-for-match' = '2 min'");
    Script facts = sql.script("facts", "k INT, pt AS PROCTIME()", Script.Mode.INSERTS);
    Changes joined =
        sql.stream(
            """
            SELECT /*+ LOOKUP('table' = 'd', 'output-mode' = 'allow_unordered') */ f.k, d.name FROM facts f
            LEFT JOIN dim FOR SYSTEM_TIME AS OF f.pt d ON d.id = f.k AND d.country = 'US'\
            """);
    facts.insert(1).insert(9);
    joined.job().await(() -> joined.rows().size() == 1);
    MARIA.server.execute("INSERT INTO dim VALUES (1, 'late', 'US')");
    joined.job().await(() -> joined.rows().size() == 2);
    assertThat(joined.rows()).map(Changes::values).containsExactly("9, null", "1, late");
  }

  @Test
  void scansAndInsertsStayTheConnectorsAndALoadIgnoresTheBoundsOfAScan() throws Exception {
    Session sql =
        declare(
            FULL
                + ", 'scan.partition.column' = 'id', 'scan.partition.num' = '2', 'scan.partition.lower-bound' = '0', 'scan.partition.upper-bound' = '8'");
    sql.set("execution.checkpointing.interval", "50 ms")
        .execute("INSERT INTO dim VALUES (2, 'two', 'FR')");
    assertThat(sql.rows("SELECT name FROM dim WHERE id > 1"))
        .containsExactlyInAnyOrder("two", "Zoë", "bo");

    sql.tables()
        .createTemporarySystemFunction(
            "named",
            LookupTable.of(sql.tables(), "dim")
                .select("name")
                .where("country LIKE 'D%'")
                .function("id"));
    assertThat(sql.rows("SELECT k, name FROM (VALUES 7, 9) AS f (k), LATERAL TABLE(named(k))"))
        .containsExactly("9, Bo");
  }
}
