package io.weft.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Cluster;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Metrics;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichJoinFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple1;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The DataStream join. */
class LookupJoinTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @RegisterExtension final Lake lake = new Lake();

  record Customer(String name, long customerId, BigDecimal credit) {}

  static class Named {
    String name;
  }

  static class Tiered extends Named {
    private Integer tier;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void joinsInEveryFormAndKeepsTime(boolean objectReuse) throws Exception {
    LookupTable table = LookupTable.of(Customers.fill(lake).tables(), "customers");
    LookupTable remote = table.option("weft.cache", "none");
    LookupTable names = table.select("name");
    StreamExecutionEnvironment env =
        Cluster.environment(new Configuration().set(PipelineOptions.OBJECT_REUSE, objectReuse), 1);
    DataStream<Integer> ids =
        env.fromData(1, 9, 3, 1)
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Integer>noWatermarks()
                    .withTimestampAssigner((id, none) -> id * 10));

    DataStream<String> all =
        table
            .join(ids)
            .on("customer_id", id -> id)
            .as(Customer.class)
            .apply((id, row) -> "record " + row.customerId + row.name + row.credit)
            .union(
                remote
                    .join(ids)
                    .on("customer_id", id -> id == 3 ? null : id)
                    .left()
                    .asyncUnordered(2, PATIENCE)
                    .apply((id, row) -> "row " + (row == null ? null : row.getField("country"))),
                table
                    .where("active")
                    .join(ids)
                    .on("country", id -> id == 3 ? "DE" : "US")
                    .on("credit", id -> new BigDecimal(id == 9 ? "1.005" : id == 3 ? "30" : "1.01"))
                    .as(Tiered.class)
                    .apply((id, row) -> "pojo " + row.name + row.tier),
                table
                    .select("name", "customer_id")
                    .join(ids)
                    .on("customer_id", id -> id)
                    .asRowData()
                    .apply((id, row) -> "whole " + describeAndSpoil(row)),
                names
                    .join(ids)
                    .on("customer_id", id -> id)
                    .asRowData()
                    .apply((id, row) -> "cut " + describeAndSpoil(row)),
                remote
                    .select("name")
                    .join(ids)
                    .on("country", id -> id == 9 ? "US" : id == 3 ? "DE" : "FR")
                    .async(10, PATIENCE)
                    .apply(new Numbering())
                    .map(result -> result.f0));

    List<String> results = all.keyBy(text -> text).process(new AtItsTime()).executeAndCollect(99);

    assertThat(results)
        .containsExactlyInAnyOrder(
            "record 1Ada1.01 @10",
            "record 3Cy30.00 @30",
            "record 1Ada1.01 @10",
            "row US @10",
            "row null @90",
            "row null @30",
            "row US @10",
            "pojo Ada1 @10",
            "pojo Cynull @30",
            "pojo Ada1 @10",
            "whole +I2Ada @10",
            "whole +I2Cy @30",
            "whole +I2Ada @10",
            "cut +I1Ada @10",
            "cut +I1Cy @30",
            "cut +I1Ada @10",
            "async 1 @90",
            "async 2 @90",
            "async 3 @30");
  }

  private static String describeAndSpoil(RowData row) {
    String text = row.getRowKind().shortString() + row.getArity() + row.getString(0);
    row.setRowKind(RowKind.DELETE);
    return text;
  }

  /** Reuses its result, and insists on the thread that opened it. */
  private static final class Numbering extends RichJoinFunction<Integer, Row, Tuple1<String>> {
    private static final long serialVersionUID = 1L;

    private final Tuple1<String> result = new Tuple1<>();
    private transient Thread task;
    private int count;

    @Override
    public void open(OpenContext context) {
      task = Thread.currentThread();
    }

    @Override
    public Tuple1<String> join(Integer id, Row row) {
      assertThat(Thread.currentThread()).isSameAs(task);
      result.f0 = "async " + ++count;
      return result;
    }
  }

  /** Emits each record, with its timestamp, only once a watermark has passed it. */
  private static final class AtItsTime extends KeyedProcessFunction<String, String, String> {
    private static final long serialVersionUID = 1L;

    private final List<String> waiting = new ArrayList<>();

    @Override
    public void processElement(String text, Context context, Collector<String> out) {
      waiting.add(text + " @" + context.timestamp());
      context.timerService().registerEventTimeTimer(context.timestamp());
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<String> out) {
      waiting.forEach(out::collect);
      waiting.clear();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void followsTheTableAndSurvivesAFailover(boolean async) {
    Customers.fill(lake);
    Session session = lake.streaming(2).restarting();
    Script facts = session.script("facts", "k BIGINT", Script.Mode.INSERTS);
    Changes names =
        names(
            session,
            async ? "partial" : "full",
            join -> async ? join.async(10, PATIENCE) : join.shuffle());
    facts.insert(1L).insert(4L);
    assertThat(names.await(2)).containsExactlyInAnyOrder("+I[1 Ada]", "+I[4 -]");

    lake.batch().execute("INSERT INTO customers (customer_id, name) VALUES (1, 'Al'), (4, 'Di')");
    long commit = lake.table("customers").snapshotManager().latestSnapshotId();
    names
        .job()
        .await(() ->
            Metrics.ofCache(names.job()).stream().allMatch(cache -> cache.get("commit") == commit));
    facts.insert(1L);
    names.await(3);
    names.job().checkpoint();
    names.failOnce();
    facts.insert(4L).insert(2L);

    assertThat(names.await(5))
        .containsExactlyInAnyOrder("+I[1 Ada]", "+I[4 -]", "+I[1 Al]", "+I[4 Di]", "+I[2 Bo]");
    assertThat(names.job().restarts()).isOne();
  }

  @Test
  void aShuffleGivesEachSubtaskOnlyItsShareAndItsFacts() {
    List<String> rows = LongStream.range(0, 60).mapToObj(id -> "(" + id + ", 'x')").toList();
    Customers.create(lake)
        .execute("INSERT INTO customers (customer_id, name) VALUES " + String.join(", ", rows));
    Session session = lake.streaming(3);
    Script facts = session.script("facts", "k BIGINT", Script.Mode.INSERTS);
    Changes names = names(session, "full", LookupJoin::shuffle);

    LongStream.range(0, 60).forEach(facts::insert);

    assertThat(names.await(60)).hasSize(60).allMatch(name -> name.endsWith(" x]"));
    var caches = Metrics.ofCache(names.job());
    assertThat(caches)
        .hasSize(3)
        .allSatisfy(cache ->
            assertThat(cache.get("numCachedRecords"))
                .isPositive()
                .isEqualTo(cache.get("hitCount")));
    assertThat(caches.stream().mapToLong(cache -> cache.get("numCachedRecords")).sum())
        .isEqualTo(60);
  }

  @Test
  void aStoreErrorFailsAnAsynchronousLeftJoin() throws IOException {
    Customers.fill(lake);
    Session session = lake.streaming(1);
    Script facts = session.script("facts", "k BIGINT", Script.Mode.INSERTS);
    Changes names = names(session, "none", join -> join.async(10, PATIENCE));
    facts.insert(1L);
    names.await(1);

    Path table = Path.of(lake.table("customers").location().toUri());
    for (String bucket : List.of("bucket-0", "bucket-1")) {
      if (Files.exists(table.resolve(bucket))) {
        Files.move(table.resolve(bucket), lake.directory().resolve(bucket));
      }
    }
    facts.insert(1L);

    assertThatThrownBy(names.job()::awaitEnd)
        .hasStackTraceContaining("Cannot look up keys in default.customers");
    assertThat(names.all()).containsExactly("+I[1 Ada]");
  }

  record Strict(int tier) {}

  @Test
  void aNullForAPrimitiveFieldIsNamed() {
    DataStream<Integer> tiers =
        LookupTable.of(Customers.fill(lake).tables(), "customers")
            .join(Cluster.environment(new Configuration(), 1).fromData(3L))
            .on("customer_id", id -> id)
            .as(Strict.class)
            .async(1, PATIENCE)
            .apply((id, row) -> row.tier);

    assertThatThrownBy(() -> tiers.executeAndCollect(1))
        .hasStackTraceContaining(
            "Cannot fill Strict.tier: column 'tier' is NULL. Declare it as Integer.");
  }

  /** Starts a left join of the table {@code facts} with the customers' names. */
  private static Changes names(
      Session session, String cache, UnaryOperator<LookupJoin<Row, Row>> settings) {
    var tables = session.tables();
    LookupJoin<Row, Row> join =
        LookupTable.of(tables, "customers")
            .select("name")
            .option("weft.cache", cache)
            .option("lookup.max-retries", "0")
            .join(tables.toDataStream(tables.from("facts")))
            .on("customer_id", fact -> fact.<Long>getFieldAs(0))
            .left();
    tables.createTemporaryView(
        "names",
        settings
            .apply(join)
            .apply((fact, row) -> fact.getField(0) + " " + (row == null ? "-" : row.getField(0)))
            .returns(Types.STRING));
    return session.stream("SELECT * FROM names");
  }
}
