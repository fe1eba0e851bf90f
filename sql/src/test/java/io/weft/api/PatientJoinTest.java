package io.weft.api;

import static org.apache.flink.table.api.Expressions.$;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.postgres.Database;
import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Cities;
import io.weft.sql.testing.Cities.Store;
import io.weft.sql.testing.Cluster;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Metrics;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.table.api.Table;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Joins in DataStream and the Table API that wait, align, and retract exactly. */
class PatientJoinTest {
  private static final String ORDERS = "n INT PRIMARY KEY NOT ENFORCED, customer INT, amount INT";

  @RegisterExtension final Database db = new Database();
  @RegisterExtension final Lake lake = new Lake();

  private static LookupTable cities(Session session) {
    return LookupTable.of(session.tables(), "dim").select("city");
  }

  private static Table join(Session session, LookupTable cities) {
    return cities
        .join(session.tables(), session.tables().from("orders"))
        .on("id", "customer")
        .left()
        .toTable();
  }

  private static long waiting(Job job) {
    return Metrics.of(job, "wait").stream()
        .mapToLong(subtask -> subtask.getOrDefault("numWaiting", 0L))
        .sum();
  }

  /** L3, L11 and L12. */
  @ParameterizedTest
  @EnumSource(names = {"PAIMON", "POSTGRES", "POSTGRES_LOG"})
  void otherFactsPassOneThatWaitsWhoseChangesKeepTheirOrderAcrossAFailover(Store store) {
    Cities dim = new Cities(store, lake, db).put(1, "Paris").put(List.of(2), "Oslo", 1, null);
    Session sql = lake.streaming(2).restarting();
    Script orders = sql.script("orders", ORDERS, Script.Mode.CDC);
    Changes joined =
        sql.stream(
            join(
                sql,
                cities(sql)
                    .where("kind = 0")
                    .option("weft.wait-for-match", "2 min")
                    .option("weft.read-latest", "true")));

    orders
        .insert(30, 3, 1)
        .updateBefore(30, 3, 1)
        .updateAfter(30, 1, 2)
        .insert(10, 1, 10)
        .insert(20, 2, 5);
    assertThat(joined.await(2))
        .containsExactlyInAnyOrder("+I[10, 1, 10, Paris]", "+I[20, 2, 5, null]");
    joined.job().checkpoint();
    orders.failOnce();
    joined.job().await(() -> joined.job().restarts() > 0 && waiting(joined.job()) == 1);
    dim.put(1, "Rome");
    orders.delete(10, 1, 10);
    assertThat(joined.await(3)).endsWith("-D[10, 1, 10, Paris]");
    dim.put(3, "Bern");

    assertThat(joined.await(6))
        .endsWith("+I[30, 3, 1, Bern]", "-U[30, 3, 1, Bern]", "+U[30, 1, 2, Rome]")
        .hasSize(6);
  }

  @ParameterizedTest
  @CsvSource({"1, PAIMON, rocksdb", "2, POSTGRES, hashmap", "3, POSTGRES_LOG, hashmap"})
  void noFactIsLostOrDoubledAndASumKeepsNoResidue(long seed, Store store, String backend) {
    Random random = new Random(seed);
    Cities dim = new Cities(store, lake, db).put(0, "city0");
    Session sql = lake.streaming(2).restarting().set("state.backend.type", backend);
    Script orders = sql.script("orders", ORDERS, Script.Mode.CDC);
    sql.tables()
        .createTemporaryView(
            "joined", join(sql, cities(sql).option("weft.wait-for-match", "2 min")));
    Changes sums = sql.stream("SELECT city, COUNT(*), SUM(amount) FROM joined GROUP BY city");
    Map<Integer, List<Integer>> live = new HashMap<>();
    List<Integer> unknown = new ArrayList<>(IntStream.range(0, 30).boxed().toList());
    Collections.shuffle(unknown, random);

    for (int round = 0; round < 6; round++) {
      for (int i = 0; i < 200; i++) {
        int n = random.nextInt(80);
        List<Integer> old = live.remove(n);
        boolean deleted = old != null && random.nextInt(3) == 0;
        if (old != null) {
          orders.add(
              Row.ofKind(
                  deleted ? RowKind.DELETE : RowKind.UPDATE_BEFORE, n, old.get(0), old.get(1)));
        }
        if (!deleted) {
          List<Integer> now = List.of(random.nextInt(30), 1 + random.nextInt(100));
          live.put(n, now);
          orders.add(
              Row.ofKind(
                  old == null ? RowKind.INSERT : RowKind.UPDATE_AFTER, n, now.get(0), now.get(1)));
        }
      }
      sums.job().await(orders::isRead);
      if (round % 2 == 0) {
        sums.job().checkpoint();
      } else if (round < 5) {
        orders.failOnce();
      }
      // Five customers arrive late, and all earlier ones move.
      dim.put(unknown.subList(0, 5 * (round + 1)), "city" + (round + 1), 0, null);
    }

    List<Integer> expected =
        List.of(live.size(), live.values().stream().mapToInt(order -> order.get(1)).sum());
    sums.job()
        .await(() ->
            waiting(sums.job()) == 0 && List.of(total(sums, 1), total(sums, 2)).equals(expected));
    assertThat(sums.all()).noneMatch(change -> change.contains("null"));
    dim.put(unknown, "elsewhere", 0, null);
    live.forEach((n, order) -> orders.delete(n, order.get(0), order.get(1)));
    sums.job().await(() -> orders.isRead() && sums.fold().isEmpty());
    assertThat(sums.job().restarts()).isPositive();
  }

  private static int total(Changes sums, int column) {
    return sums.fold().stream()
        .mapToInt(row -> Integer.parseInt(row.split(", ", -1)[column]))
        .sum();
  }

  @Test
  void waitingFactsAndAnswersFollowTheirIdentityThroughARescale() {
    Cities dim = new Cities(Store.PAIMON, lake, db).put(0, "Paris");
    List<Integer> all = IntStream.range(0, 40).boxed().toList();
    BiFunction<Integer, String, Session> start =
        (parallelism, column) -> {
          Session sql = lake.streaming(parallelism);
          Script orders = sql.script("orders", ORDERS, Script.Mode.CDC);
          all.forEach(n -> orders.insert(n, n % 2, 1));
          if (parallelism > 2) {
            all.forEach(n -> orders.delete(n, n % 2, 1));
          }
          sql.tables()
              .createTemporaryView(
                  "joined",
                  join(sql, cities(sql).select(column).option("weft.wait-for-match", "2 min")));
          return sql;
        };
    Changes joined = start.apply(2, "city").stream("SELECT * FROM joined");
    joined.await(20);
    joined.job().await(() -> waiting(joined.job()) == 20);
    String savepoint = joined.job().stopWithSavepoint(lake.directory());
    dim.put(0, "Rome");

    start
        .apply(3, "kind")
        .set("execution.state-recovery.path", savepoint)
        .resume("SELECT * FROM joined", joined);
    assertThatThrownBy(joined.job()::awaitEnd)
        .hasStackTraceContaining("kept the columns [city STRING, id INT]");
    start
        .apply(3, "city")
        .set("execution.state-recovery.path", savepoint)
        .resume("SELECT * FROM joined", joined);
    joined.await(40);
    dim.put(1, "Bern");

    assertThat(joined.await(80)).hasSize(80).noneMatch(change -> change.contains("Rome"));
    assertThat(joined.fold()).isEmpty();
  }

  @Test
  void insertsNeedNoKeyedStateAndTheirNumberIsBounded() {
    Cities dim = new Cities(Store.PAIMON, lake, db).put(0, "Paris");
    Session sql = lake.streaming(1).restarting();
    Script orders = sql.script("orders", "n INT, customer INT, amount INT", Script.Mode.INSERTS);
    Table table =
        join(
            sql,
            cities(sql)
                .option("weft.wait-for-match", "2 min")
                .option("weft.wait-for-match.max-rows", "3"));
    Changes joined = sql.stream(table.select($("n"), $("city")));
    joined.job().commit(orders.insert(1, 1, 0).insert(2, 1, 0));
    orders.failOnce();
    joined.job().await(() -> joined.job().restarts() > 0 && waiting(joined.job()) == 2);

    orders.insert(3, 1, 0).insert(4, 1, 0).insert(5, 0, 0);
    joined.job().await(() -> waiting(joined.job()) == 3);
    Awaitility.await()
        .during(Duration.ofMillis(300))
        .until(() -> waiting(joined.job()) == 3 && joined.all().isEmpty());
    dim.put(1, "Rome");

    assertThat(joined.await(5))
        .containsExactlyInAnyOrder(
            "+I[1, Rome]", "+I[2, Rome]", "+I[3, Rome]", "+I[4, Rome]", "+I[5, Paris]");
  }

  @Test
  void aRetentionForgetsAndTheRetractionIsThenLookedUpAgain() {
    Cities dim = new Cities(Store.POSTGRES, lake, db).put(1, "Paris");
    Session sql = lake.streaming(1);
    Script orders = sql.script("orders", ORDERS, Script.Mode.CDC);
    Changes joined =
        sql.stream(
            cities(sql)
                .join(sql.tables(), sql.tables().from("orders"))
                .on("id", "customer")
                .retention(Duration.ofMillis(1))
                .toTable());
    orders.insert(10, 1, 10);
    joined.await(1);
    joined.job().commit(orders);

    dim.put(1, "Rome");
    orders.delete(10, 1, 10);

    assertThat(joined.await(2)).containsExactly("+I[10, 1, 10, Paris]", "-D[10, 1, 10, Rome]");
  }

  /** Facts are {@code (k, t)}. A result also says whether a watermark had passed it. */
  private static Changes aligned(Session sql, Duration idleAfter) {
    return aligned(sql, cities(sql), idleAfter);
  }

  private static Changes aligned(Session sql, LookupTable cities, Duration idleAfter) {
    DataStream<Row> facts =
        sql.tables()
            .toDataStream(sql.tables().from("facts"))
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Row>forMonotonousTimestamps()
                    .withTimestampAssigner((row, time) -> row.<Long>getFieldAs(1)));
    DataStream<String> joined =
        cities
            .join(facts)
            .on("id", fact -> (Integer) fact.getField(0), Integer.class)
            .aligned(idleAfter)
            .<String>apply((fact, row) -> row.getFieldAs(0), Types.STRING)
            .process(new MarkLate());
    return sql.stream(sql.tables().fromDataStream(joined));
  }

  private static final class MarkLate extends ProcessFunction<String, String> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(String city, Context context, Collector<String> out) {
      out.collect(
          context.timestamp() <= context.timerService().currentWatermark() ? city + " late" : city);
    }
  }

  private static Script timedFacts(Session sql) {
    return sql.set("pipeline.auto-watermark-interval", "10 ms")
        .script("facts", "k INT, t BIGINT", Script.Mode.INSERTS);
  }

  private static void assertStaysAt(int count, Changes joined, Script facts) {
    joined.job().await(facts::isRead);
    Awaitility.await().during(Duration.ofMillis(300)).until(() -> joined.all().size() == count);
  }

  @Test
  void aFactWaitsForTheDimensionsWatermarkAndNoWatermarkPassesIt() {
    Cities dim = new Cities(Store.PAIMON, lake, db).put(List.of(1), "Paris", 0, 1000L);
    Session sql = lake.streaming(1);
    Script facts = timedFacts(sql).insert(1, 1000L).insert(1, 2000L).insert(1, 3000L);
    Changes joined = aligned(sql, Duration.ofHours(1));
    joined.await(1);
    assertStaysAt(1, joined, facts);

    dim.put(List.of(1), "Rome", 0, 2500L);
    joined.await(2);
    assertStaysAt(2, joined, facts);
    dim.put(List.of(1), "Bern", 0, 3000L);

    assertThat(joined.await(3)).containsExactly("+I[Paris]", "+I[Rome]", "+I[Bern]");
  }

  @ParameterizedTest
  @EnumSource(names = {"PAIMON", "POSTGRES_LOG"})
  void aFactWaitsForACommitAfterItsTimeUnlessTheDimensionIsIdle(Store store) {
    Cities dim = new Cities(store, lake, db).put(1, "Paris");
    Session patient = lake.streaming(1);
    Session hasty = lake.streaming(1);
    Script first = timedFacts(patient).insert(1, 0L);
    Script second = timedFacts(hasty);
    Changes held = aligned(patient, Duration.ofHours(1));
    Changes flowing = aligned(hasty, Duration.ofMillis(100));
    held.await(1);

    first.insert(1, Long.MAX_VALUE / 2);
    second.insert(1, System.currentTimeMillis());
    assertThat(flowing.await(1)).containsExactly("+I[Paris]");
    assertStaysAt(1, held, first);
    dim.put(1, "Rome");

    assertThat(held.await(2)).containsExactly("+I[Paris]", "+I[Rome]");
  }

  @Test
  void aFactThatWaitsForACacheFailsWhenTheCacheGivesUp() {
    new Cities(Store.POSTGRES_FULL, lake, db).put(1, "Paris");
    Session sql = lake.streaming(1);
    Script facts = timedFacts(sql).insert(1, 0L);
    Changes joined =
        aligned(
            sql,
            cities(sql)
                .option("weft.refresh-interval", "20 ms")
                .option("weft.max-staleness", "1 ms"),
            Duration.ofHours(1));
    joined.await(1);
    db.execute("ALTER TABLE dim RENAME TO gone");
    joined.job().await(() -> Metrics.ofCache(joined.job()).getFirst().get("numLoadFailures") > 0);

    facts.insert(1, Long.MAX_VALUE / 2);
    assertThatThrownBy(joined.job()::awaitEnd).hasStackTraceContaining("'weft.max-staleness'");
  }

  @Test
  void mistakesAreNamed() {
    new Cities(Store.POSTGRES_PARTIAL, lake, db).put(1, "Paris");
    Session sql = lake.streaming(1);
    sql.script("orders", "n INT, customer INT", Script.Mode.CDC);
    LookupTable waits = cities(sql).option("weft.wait-for-match", "1 s");
    DataStream<Integer> facts = Cluster.environment(new Configuration(), 1).fromData(1);
    JoinFunction<Integer, Row, Integer> keep = (fact, row) -> fact;
    LookupJoin<Integer, Row> join = waits.join(facts).on("id", fact -> fact, Integer.class);

    assertThatThrownBy(() -> waits.function("id")).hasMessageContaining("in a table function");
    assertThatThrownBy(() -> join.async(1, Duration.ofSeconds(1)).apply(keep))
        .hasMessageContaining("with async");
    assertThatThrownBy(() -> join.aligned(Duration.ofSeconds(1)).apply(keep))
        .hasMessageContaining("has no commits to align with");
    assertThatThrownBy(() -> join.retention(Duration.ofSeconds(1)).apply(keep))
        .hasMessageContaining("Call changes");
    assertThatThrownBy(() ->
            join.shuffle().changes(fact -> fact, Types.INT, fact -> RowKind.INSERT).apply(keep))
        .hasMessageContaining("Leave shuffle out");
    assertThatThrownBy(() -> join(sql, waits)).hasMessageContaining("Call identifiedBy");
  }
}
