package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Prober;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lookup joins whose dimension changes while they run. */
class LookupCasesTest {
  @RegisterExtension final Lake lake = new Lake();

  @ParameterizedTest
  @ValueSource(strings = {"full", "partial", "none"})
  void l1_aRowLeavesTheFilterAndComesBack(String cache) {
    create("'weft.cache' = '" + cache + "'").execute("INSERT INTO dim VALUES (7, 'a', 'US')");
    Prober join = byId("d.name", " AND d.country = 'US'");
    assertThat(join.probe(7L)).containsExactly("a");

    lake.batch().execute("INSERT INTO dim VALUES (7, 'b', 'DE')");
    join.await(7L, "null");
    lake.batch().execute("INSERT INTO dim VALUES (7, 'c', 'US')");
    join.await(7L, "c");
  }

  @Test
  void l2_lookupsThatDifferOnlyInTheirFilterStayApart() {
    lake.batch()
        .execute(
            "CREATE TABLE dim (id BIGINT, name STRING, country STRING, PRIMARY KEY (id, country) NOT ENFORCED) PARTITIONED BY (country)",
            "INSERT INTO dim VALUES (1, 'us', 'US'), (1, 'de', 'DE'), (2, 'fr', 'FR')");
    String branch =
        "SELECT '%1$s', d.name FROM (SELECT *, PROCTIME() pt FROM (VALUES (CAST(1 AS BIGINT)), (2)) t(k)) f"
            + " JOIN dim FOR SYSTEM_TIME AS OF f.pt d ON f.k = d.id WHERE d.country %2$s 'FR'";
    String below = branch.formatted("below", "<");
    String above = branch.formatted("above", ">");

    for (Session session : List.of(lake.batch(), lake.streaming(1))) {
      for (String union : List.of(below + " UNION ALL " + above, above + " UNION ALL " + below)) {
        assertThat(session.rows(union)).containsExactlyInAnyOrder("below, de", "above, us");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"full", "partial"})
  void l3_aConstantInOnThatTheRowFailsGivesNulls(String cache) {
    create("'weft.cache' = '" + cache + "'")
        .execute("INSERT INTO dim VALUES (1, 'a', 'DE'), (2, 'b', 'US')");
    Prober join = byId("d.name, d.country", " AND d.country = 'US'");

    assertThat(join.probe(1L)).containsExactly("null, null");
    assertThat(join.probe(2L)).containsExactly("b, US");
  }

  @ParameterizedTest
  @ValueSource(strings = {"full", "partial"})
  void l4_aLowerSequenceFieldDoesNotWin(String cache) {
    lake.batch()
        .execute(
            "CREATE TABLE dim (id BIGINT PRIMARY KEY NOT ENFORCED, name STRING, v INT) WITH ('sequence.field' = 'v', 'weft.cache' = '%s')"
                .formatted(cache),
            "INSERT INTO dim VALUES (2, 'newer', 22)");
    Prober join = byId("d.name", "");
    assertThat(join.probe(2L)).containsExactly("newer");

    lake.batch().execute("INSERT INTO dim VALUES (2, 'older', 11), (3, 'marker', 1)");
    join.await(3L, "marker");

    assertThat(join.probe(2L)).containsExactly("newer");
  }

  @ParameterizedTest
  @ValueSource(strings = {"full", "partial"})
  void l6_followsOverwritesDroppedPartitionsAndANewTable(String cache) {
    String create =
        "CREATE TABLE dim (id BIGINT, name STRING, country STRING, PRIMARY KEY (id, country) NOT ENFORCED)"
            + " PARTITIONED BY (country) WITH ('bucket' = '%d', 'weft.cache' = '%s')";
    Session batch = lake.batch();
    batch.execute(
        create.formatted(1, cache), "INSERT INTO dim VALUES (1, 'a', 'US'), (1, 'b', 'DE')");
    Prober join = byId("d.name", "");
    assertThat(join.probe(1L)).containsExactly("a", "b");

    batch.execute("INSERT OVERWRITE dim VALUES (2, 'c', 'US')");
    join.await(1L, "b");
    batch.execute("ALTER TABLE dim DROP PARTITION (country = 'DE')");
    join.await(1L, "null");
    assertThat(join.probe(2L)).containsExactly("c");
    batch.execute("DROP TABLE dim");
    assertThat(join.probe(2L)).containsExactly("c");
    batch.execute(create.formatted(3, cache), "INSERT INTO dim VALUES (1, 'd', 'FR')");
    join.await(1L, "d");

    assertThat(join.probe(2L)).containsExactly("null");
    assertThat(join.job().restarts()).isZero();
  }

  @Test
  void l7_aKeyThatKeepsChangingIsNeverMissedAndNeverGoesBack() {
    create("'bucket' = '1'").execute("INSERT INTO dim VALUES (1, '0', 'US')");
    Session writing = lake.streaming(1).set("execution.checkpointing.interval", "10 ms");
    Script updates =
        writing.script("updates", "id BIGINT, name STRING, country STRING", Script.Mode.INSERTS);
    writing.start("INSERT INTO dim SELECT * FROM updates");
    Prober join = byId("d.name", "");

    int seen = 0;
    for (int written = 1, changes = 0; changes < 20; written++) {
      updates.insert(1L, Integer.toString(written), "US");
      int now = Integer.parseInt(join.probe(1L).get(0));
      assertThat(now).isGreaterThanOrEqualTo(seen);
      changes += now > seen ? 1 : 0;
      seen = now;
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"full", "partial"})
  void l9_aRowMovesToAnotherValueOfANonKeyColumn(String cache) {
    create("'weft.cache' = '" + cache + "'")
        .execute(
            "INSERT INTO dim VALUES (1, 'a', 'US'), (2, 'b', 'US'), (3, 'c', CAST(NULL AS STRING))");
    Prober join = Prober.leftJoin(lake.streaming(1), "STRING", "d.name", "dim", "f.k = d.country");
    assertThat(join.probe("US")).containsExactly("a", "b");
    assertThat(join.probe("DE")).containsExactly("null");

    lake.batch().execute("INSERT INTO dim VALUES (2, 'b', 'DE')");
    join.await("DE", "b");

    assertThat(join.probe("US")).containsExactly("a");
  }

  @Test
  void followsAnAppendTableWithRepeatedRows() {
    lake.batch()
        .execute(
            "CREATE TABLE dim (id BIGINT, name STRING)",
            "INSERT INTO dim VALUES (1, 'a'), (1, 'a')");
    Prober join = byId("d.name", "");
    assertThat(join.probe(1L)).containsExactly("a", "a");

    lake.batch().execute("INSERT INTO dim VALUES (1, 'b')");
    join.await(1L, "a", "a", "b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "lookup"})
  void followsAnAggregatingTable(String producer) {
    lake.batch()
        .execute(
            ("CREATE TABLE dim (id BIGINT PRIMARY KEY NOT ENFORCED, total INT) WITH ('merge-engine' = 'aggregation',"
                    + " 'fields.total.aggregate-function' = 'sum', 'changelog-producer' = '%s')")
                .formatted(producer),
            "INSERT INTO dim VALUES (1, 5)");
    Prober join = byId("d.total", " AND d.total > 10");
    assertThat(join.probe(1L)).containsExactly("null");

    lake.batch().execute("INSERT INTO dim VALUES (1, 6)");
    join.await(1L, "11");
  }

  @ParameterizedTest
  @ValueSource(strings = {"full", "partial"})
  void seesOnlyWhatAWideTablesJoinShows(String cache) {
    lake.batch()
        .execute(
            """
            CREATE TABLE dim (id BIGINT PRIMARY KEY NOT ENFORCED, name STRING, nv INT, paid INT, pv INT)
            WITH ('weft.join' = 'left', 'weft.cache' = '%s',
              'fields.nv.sequence-group' = 'name', 'fields.pv.sequence-group' = 'paid')
            """
                .formatted(cache),
            "INSERT INTO dim (id, paid, pv) VALUES (1, 7, 1)");
    Prober join = byId("d.paid", "");
    assertThat(join.probe(1L)).containsExactly("null");
    Session writing = lake.streaming(1);
    Script names = writing.script("names", "id BIGINT, name STRING, nv INT", Script.Mode.CDC);
    var writer = writing.start("INSERT INTO dim (id, name, nv) SELECT * FROM names");

    writer.commit(names.insert(1L, "a", 1));
    join.await(1L, "7");
    writer.commit(names.delete(1L, "a", 1));
    join.await(1L, "null");
  }

  @Test
  void movesToTheNewestPartitionWithMaxPt() {
    lake.batch()
        .execute(
            "CREATE TABLE dim (dt STRING, id BIGINT, name STRING, PRIMARY KEY (dt, id) NOT ENFORCED) PARTITIONED BY (dt)",
            "INSERT INTO dim VALUES ('d1', 1, 'old'), ('d2', 1, 'a'), ('d2', 2, 'b')");
    Prober join =
        Prober.leftJoin(
            lake.streaming(1),
            "BIGINT",
            "d.name",
            "dim /*+ OPTIONS('scan.partitions' = 'max_pt()') */",
            "f.k = d.id");
    assertThat(join.probe(1L)).containsExactly("a");

    lake.batch().execute("INSERT INTO dim VALUES ('d1', 2, 'old'), ('d2', 1, 'c')");
    join.await(1L, "c");
    assertThat(join.probe(2L)).containsExactly("b");
    lake.batch().execute("INSERT INTO dim VALUES ('d3', 1, 'd')");
    join.await(1L, "d");

    assertThat(join.probe(2L)).containsExactly("null");
  }

  @ParameterizedTest
  @ValueSource(strings = {"full", "partial"})
  void theRetryHintFindsARowThatArrivesLate(String cache) {
    create("'weft.cache' = '" + cache + "'").execute("INSERT INTO dim VALUES (1, 'a', 'US')");
    Session session = lake.streaming(1);
    Script facts = session.script("facts", "k BIGINT, pt AS PROCTIME()", Script.Mode.INSERTS);
    var joined = session.stream(withRetries(""));
    facts.insert(1L);
    joined.await(1);

    facts.insert(2L);
    lake.batch().execute("INSERT INTO dim VALUES (2, 'late', 'US')");

    assertThat(joined.await(2)).containsExactly("+I[a]", "+I[late]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void aStoreErrorFailsTheJobEvenUnderTheRetryHint(String async) throws IOException {
    create("'weft.cache' = 'none', 'lookup.max-retries' = '1'")
        .execute("INSERT INTO dim VALUES (1, 'a', 'US')");
    Session session = lake.streaming(1);
    Script facts = session.script("facts", "k BIGINT, pt AS PROCTIME()", Script.Mode.INSERTS);
    var joined = session.stream(withRetries(", 'async' = '" + async + "'"));
    facts.insert(1L);
    joined.await(1);

    Path bucket = Path.of(lake.table("dim").location().toUri()).resolve("bucket-0");
    Files.move(bucket, bucket.resolveSibling("elsewhere"));
    facts.insert(1L);

    assertThatThrownBy(joined.job()::awaitEnd)
        .hasStackTraceContaining("Cannot look up keys in default.dim");
    assertThat(joined.all()).containsExactly("+I[a]");
  }

  private static String withRetries(String more) {
    return """
    SELECT /*+ LOOKUP('table' = 'd', 'retry-predicate' = 'lookup_miss',
      'retry-strategy' = 'fixed_delay', 'fixed-delay' = '20 ms', 'max-attempts' = '3000'%s) */ d.name
    FROM facts f LEFT JOIN dim FOR SYSTEM_TIME AS OF f.pt d ON f.k = d.id
    """
        .formatted(more);
  }

  private Session create(String options) {
    return lake.batch()
        .execute(
            "CREATE TABLE dim (id BIGINT PRIMARY KEY NOT ENFORCED, name STRING, country STRING) WITH ("
                + options
                + ")");
  }

  private Prober byId(String columns, String moreConditions) {
    return Prober.leftJoin(
        lake.streaming(1), "BIGINT", columns, "dim", "f.k = d.id" + moreConditions);
  }
}
