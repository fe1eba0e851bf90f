package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.postgres.Database;
import io.weft.postgres.Relay;
import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Cities;
import io.weft.sql.testing.Cities.Store;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Metrics;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** SQL lookups that wait for a match, retry, or read the latest commit. */
class TimelyLookupTest {
  @RegisterExtension final Database db = new Database();
  @RegisterExtension final Lake lake = new Lake();

  private static String join(String hint, String options, String on) {
    return "SELECT /*+ LOOKUP('table' = 'd', %s) */ f.k, d.city FROM facts f LEFT JOIN dim /*+ OPTIONS(%s) */ FOR SYSTEM_TIME AS OF f.pt d ON %s"
        .formatted(hint, options, on);
  }

  private static Script facts(Session session) {
    return session.script("facts", "k INT, pt AS PROCTIME()", Script.Mode.INSERTS);
  }

  private static long waitMetric(Job job, String name) {
    return Metrics.of(job, "wait").stream()
        .mapToLong(subtask -> subtask.getOrDefault(name, 0L))
        .sum();
  }

  /** L3 and L11. The wait is longer than the test's patience, so only what is late may wait. */
  @ParameterizedTest
  @CsvSource({
    "PAIMON, id",
    "PAIMON, twin",
    "PAIMON_PARTIAL, id",
    "POSTGRES, id",
    "POSTGRES_PARTIAL, twin",
    "POSTGRES_FULL, id",
    "POSTGRES_LOG, id"
  })
  void aLateRowIsWaitedForAcrossAFailoverAndAFilteredOneIsNot(Store store, String key) {
    Cities dim = new Cities(store, lake, db).put(1, "Paris").put(List.of(2), "Oslo", 1, null);
    Session sql = lake.streaming(1).restarting();
    Script facts = facts(sql);
    Changes joined =
        sql.stream(
            join(
                "'output-mode' = 'allow_unordered'",
                "'weft.wait-for-match' = '2 min'",
                "f.k = d." + key + " AND d.kind = 0"));

    facts.insert(3).insert(4).insert(1).insert(2).insert((Object) null);
    assertThat(joined.await(3))
        .containsExactlyInAnyOrder("+I[1, Paris]", "+I[2, null]", "+I[null, null]");
    joined.job().checkpoint();
    facts.failOnce();
    joined
        .job()
        .await(() -> joined.job().restarts() > 0 && waitMetric(joined.job(), "numWaiting") == 2);
    dim.put(3, "Rome").put(List.of(4), "Bern", 1, null);

    assertThat(joined.await(5).subList(3, 5))
        .containsExactlyInAnyOrder("+I[3, Rome]", "+I[4, null]");
    assertThat(waitMetric(joined.job(), "numTimeouts")).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"PAIMON", "POSTGRES"})
  void whenTimeIsUpALastLookDecidesAndAMissIsCounted(Store store) {
    Cities dim = new Cities(store, lake, db).put(1, "Paris");
    Session sql = lake.streaming(1);
    Script facts = facts(sql).insert(1);
    Changes joined =
        sql.stream(
            join(
                "'async' = 'false'",
                "'weft.wait-for-match' = '100 ms', 'weft.refresh-interval' = '1 h'",
                "f.k = d.id"));
    joined.await(1);

    dim.put(2, "Rome");
    facts.insert(9).insert(2).insert(1);

    assertThat(joined.await(4))
        .containsExactly("+I[1, Paris]", "+I[9, null]", "+I[2, Rome]", "+I[1, Paris]");
    assertThat(waitMetric(joined.job(), "numTimeouts")).isOne();
  }

  @Test
  void l10_anOutageFailsAWaitingRowAndDoesNotPadIt() throws Exception {
    new Cities(Store.POSTGRES, lake, db).put(1, "Paris");
    try (Relay relay = new Relay(db.port())) {
      Session sql = lake.streaming(1);
      facts(sql).insert(2);
      String options =
          "'weft.wait-for-match' = '1 min', 'lookup.max-retries' = '0', 'url' = '"
              + db.url(relay.port())
              + "'";
      Changes joined = sql.stream(join("'capacity' = '10'", options, "f.k = d.id"));
      joined.job().await(() -> waitMetric(joined.job(), "numWaiting") == 1);

      relay.setDown(true);

      assertThatThrownBy(joined.job()::awaitEnd)
          .hasStackTraceContaining("Cannot look up keys in dim");
      assertThat(joined.all()).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"PAIMON", "PAIMON_PARTIAL", "POSTGRES_PARTIAL", "POSTGRES_LOG"})
  void l11_aCachedMissDoesNotDefeatTheRetryHint(Store store) {
    Cities dim = new Cities(store, lake, db).put(1, "Paris");
    Session sql = lake.streaming(1);
    facts(sql).insert(2);
    String retry =
        "'retry-predicate' = 'lookup_miss', 'retry-strategy' = 'fixed_delay', 'fixed-delay' = '20 ms', 'max-attempts' = '2000'";
    Changes joined = sql.stream(join(retry, "'lookup.max-retries' = '3'", "f.k = d.id"));
    joined
        .job()
        .await(() ->
            Metrics.ofCache(joined.job()).stream()
                .anyMatch(cache -> cache.getOrDefault("hitCount", 0L) > 0));

    dim.put(2, "Rome");

    assertThat(joined.await(1)).containsExactly("+I[2, Rome]");
  }

  @ParameterizedTest
  @CsvSource({"PAIMON, true", "PAIMON_PARTIAL, false", "POSTGRES_LOG, true"})
  void readLatestSeesWhatWasCommittedBeforeTheProbe(Store store, boolean async) {
    Cities dim = new Cities(store, lake, db).put(1, "0");
    Session sql = lake.streaming(1);
    Script facts = facts(sql);
    Changes joined =
        sql.stream(
            join(
                "'async' = '" + async + "'",
                "'weft.read-latest' = 'true', 'weft.refresh-interval' = '1 h'",
                "f.k = d.id"));

    for (int version = 1; version <= 5; version++) {
      dim.put(1, "v" + version);
      facts.insert(1);
      assertThat(joined.await(version)).endsWith("+I[1, v" + version + "]");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"PAIMON", "POSTGRES"})
  void l12_underTryResolveARetractionCarriesWhatItsInsertWasGiven(Store store) {
    Cities dim = new Cities(store, lake, db).put(1, "Paris");
    Session sql =
        lake.streaming(1).set("table.optimizer.non-deterministic-update.strategy", "TRY_RESOLVE");
    Script orders =
        sql.script(
                "facts", "n INT PRIMARY KEY NOT ENFORCED, k INT, pt AS PROCTIME()", Script.Mode.CDC)
            .insert(10, 1);
    Changes joined =
        sql.stream(
            join("'capacity' = '10'", "'weft.read-latest' = 'true'", "f.k = d.id")
                .replace("f.k, d.city", "f.n, d.city"));
    joined.await(1);

    dim.put(1, "Rome");
    orders.delete(10, 1).insert(11, 1);

    assertThat(joined.await(3)).containsExactly("+I[10, Paris]", "-D[10, Paris]", "+I[11, Rome]");
  }

  @Test
  void whatWouldFailOrCrawlLaterIsRefusedAtPlanning() {
    new Cities(Store.POSTGRES_FULL, lake, db).put(1, "Paris");
    Session sql = lake.streaming(1);
    facts(sql);
    String longWait = join("'capacity' = '10'", "'weft.wait-for-match' = '3 min'", "f.k = d.id");

    assertThatThrownBy(() -> sql.tables().explainSql(longWait))
        .hasStackTraceContaining("Set 'table.exec.async-lookup.timeout' to at least 185 s");
    assertThat(sql.set("table.exec.async-lookup.timeout", "4 min").tables().explainSql(longWait))
        .contains("async=[");
    assertThatThrownBy(() ->
            sql.tables()
                .explainSql(join("'capacity' = '10'", "'weft.read-latest' = 'true'", "f.k = d.id")))
        .hasStackTraceContaining("with no change feed");
  }
}
