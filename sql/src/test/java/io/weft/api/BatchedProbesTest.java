package io.weft.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Cluster;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Metrics;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichJoinFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple1;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.types.Row;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The DataStream join on a table that is large enough for it to probe in batches. */
class BatchedProbesTest {
  private static final int ROWS = 150_000;

  @RegisterExtension final Lake lake = new Lake();

  private LookupTable large(Session session) throws IOException {
    Path file = lake.directory().resolve("large.csv");
    Files.write(
        file,
        IntStream.range(0, ROWS).mapToObj(id -> id + ",the name of row number " + id).toList());
    session.execute(
        "CREATE TEMPORARY TABLE dim (id BIGINT PRIMARY KEY NOT ENFORCED, name STRING) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv', 'weft.refresh-interval' = '1 h')"
            .formatted(file.toUri()));
    return LookupTable.of(session.tables(), "dim");
  }

  /** A hit, a miss or a NULL. */
  private static Long keyOf(long fact) {
    return fact % 11 == 0 ? null : fact * 7919 % (2 * ROWS);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void factsKeepTheirOrderTheirValuesAndTheirTimes(boolean objectReuse) throws Exception {
    StreamExecutionEnvironment env =
        Cluster.environment(new Configuration().set(PipelineOptions.OBJECT_REUSE, objectReuse), 1);
    Tuple1<Long> reused = Tuple1.of(0L);
    DataStream<Tuple1<Long>> facts =
        env.fromData(LongStream.range(0, 1000).boxed().toList())
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Long>forGenerator(context -> new EverySoOften())
                    .withTimestampAssigner((fact, none) -> fact))
            .map(
                fact -> {
                  reused.f0 = fact;
                  return reused;
                },
                Types.TUPLE(Types.LONG));

    List<String> results =
        large(lake.batch())
            .join(facts)
            .on("id", fact -> keyOf(fact.f0))
            .left()
            .apply((fact, row) -> fact.f0 + " " + (row == null ? null : row.getField("id")))
            .process(new OnTime())
            .executeAndCollect(2000);

    assertThat(results)
        .isEqualTo(
            LongStream.range(0, 1000)
                .mapToObj(fact ->
                    "%d %s @%1$d"
                        .formatted(
                            fact, keyOf(fact) == null || keyOf(fact) >= ROWS ? null : keyOf(fact)))
                .toList());
  }

  @Test
  void aLoneFactWaitsForNoOther() throws IOException {
    Session session = lake.streaming(1);
    Script script = session.script("facts", "k BIGINT", Script.Mode.INSERTS);
    DataStream<String> names =
        large(session)
            .join(session.tables().toDataStream(session.tables().from("facts")))
            .on("id", fact -> fact.<Long>getFieldAs("k"))
            .apply((fact, row) -> row.<String>getFieldAs("name"));
    Changes results = session.stream(session.tables().fromDataStream(names));

    script.insert(7L);

    assertThat(results.await(1)).containsExactly("+I[the name of row number 7]");
    assertThat(Metrics.ofCache(results.job()).get(0).get("memoryBytes"))
        .as("large enough")
        .isGreaterThan(8L << 20);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRichFunctionHasTheKeyedStateOfItsFact(boolean aligned) throws Exception {
    DataStream<Long> facts =
        Cluster.environment(new Configuration(), 1)
            .fromSequence(0, 299)
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Long>noWatermarks().withTimestampAssigner((fact, _) -> fact))
            .keyBy(fact -> fact % 3, Types.LONG);
    LookupJoin<Long, Row> join = large(lake.batch()).join(facts).on("id", fact -> fact);

    assertThat(
            (aligned ? join.aligned(Duration.ofHours(1)) : join)
                .apply(new SinceLastOfKey())
                .executeAndCollect(1000))
        .hasSize(300)
        .containsOnly(3L);
  }

  private static final class SinceLastOfKey extends RichJoinFunction<Long, Row, Long> {
    private static final long serialVersionUID = 1L;

    @Override
    public Long join(Long fact, Row row) throws IOException {
      ValueState<Long> last =
          getRuntimeContext().getState(new ValueStateDescriptor<>("last", Types.LONG));
      long since = fact - Objects.requireNonNullElse(last.value(), fact - 3);
      last.update(fact);
      return since;
    }
  }

  private static final class EverySoOften implements WatermarkGenerator<Long> {
    @Override
    public void onEvent(Long fact, long time, WatermarkOutput output) {
      if (fact % 100 == 50) {
        output.emitWatermark(new Watermark(time));
      }
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
  }

  private static final class OnTime extends ProcessFunction<String, String> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(String text, Context context, Collector<String> out) {
      boolean late = context.timestamp() <= context.timerService().currentWatermark();
      out.collect(text + (late ? " late" : " @" + context.timestamp()));
    }
  }
}
