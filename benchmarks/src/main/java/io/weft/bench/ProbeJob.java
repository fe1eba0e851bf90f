package io.weft.bench;

import io.weft.api.LookupJoin;
import io.weft.api.LookupTable;
import io.weft.cli.Job;
import io.weft.cli.local.Feed;
import io.weft.cli.local.Finder;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.table.functions.TableFunction;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.util.Collector;

/**
 * One run's left join of probes to a dimension, through any interface.
 *
 * @param expected the checksum of the join
 */
record ProbeJob(Arena arena, Dimension dimension, Feed feed, Checksum expected) {
  /** Flink's defaults for an asynchronous lookup join. */
  static final int CAPACITY = 100;

  private static final Duration TIMEOUT = Duration.ofMinutes(3);

  /** A lookup join, with {@code hint} after its SELECT. */
  Trial sql(String hint, String table, Plan plan) {
    return insert(dimension.join(hint, table, List.of()), plan);
  }

  Trial function(LookupTable table) {
    String[] key = dimension.key().stream().map(Field::name).toArray(String[]::new);
    return lateral(streamJoin().select(table).function(key));
  }

  /** With a {@code capacity} above 0 the join is asynchronous, and keeps the order. */
  Trial stream(LookupTable table, int capacity) {
    LookupJoin<RowData, RowData> join = streamJoin().on(table, probes()).left();
    return drain(streamJoin().apply(capacity > 0 ? join.async(capacity, TIMEOUT) : join));
  }

  /** Answers with constant rows. It follows the probes to miss where they do, without a search. */
  Trial floor(Api api, int[] probes) {
    List<RowData> constant =
        dimension.answer(0, 0, 0).stream()
            .map(row -> api == Api.SQL ? row : withoutKey((GenericRowData) row))
            .toList();
    int keys = dimension.keys();
    Finder finder =
        (subtask, parallelism) -> {
          int[] calls = {0};
          return ignored ->
              probes[subtask + parallelism * calls[0]++] < keys ? constant : List.of();
        };
    return switch (api) {
      case SQL -> {
        arena.lookup("dimension", dimension.joined(), finder);
        yield sql("", "dimension", Plan.with("LookupJoin"));
      }
      case FUNCTION ->
          lateral(
              new FloorFunction(
                  arena.function(finder),
                  Field.rowType(dimension.key()),
                  Field.rowType(dimension.selected())));
      case STREAM ->
          drain(
              probes()
                  .flatMap(
                      new FloorJoin(arena.function(finder), streamJoin().pairing()),
                      InternalTypeInfo.of(Field.rowType(dimension.joined()))));
    };
  }

  private RowData withoutKey(GenericRowData row) {
    return GenericRowData.of(
        IntStream.range(dimension.key().size(), row.getArity()).mapToObj(row::getField).toArray());
  }

  private Trial lateral(TableFunction<RowData> function) {
    arena.session().tables().createTemporarySystemFunction("dimension_of", function);
    String key = Field.names("l.", dimension.key());
    return insert(
        """
        INSERT INTO joined SELECT %s, %s
        FROM probes AS l LEFT JOIN LATERAL TABLE(dimension_of(%s)) AS r ON TRUE
        """
            .formatted(key, Field.names("r.", dimension.selected()), key),
        Plan.with("Correlate"));
  }

  private Trial insert(String sql, Plan plan) {
    arena.source("probes", dimension.key(), feed);
    Tally tally = arena.tally("joined", dimension.joined());
    return new Trial(sql, plan, expected, () -> tally);
  }

  private StreamJoin streamJoin() {
    return new StreamJoin(dimension, dimension.key());
  }

  private DataStream<RowData> probes() {
    return arena.stream(arena.session().tables().execEnv(), dimension.key(), feed);
  }

  private Trial drain(DataStream<RowData> joined) {
    Tally tally = new Tally(dimension.joined());
    return new Trial(arena.drain(joined, tally::drain), () -> expected, () -> tally, Job::await);
  }

  private static final class FloorJoin extends RichFlatMapFunction<RowData, RowData> {
    private static final long serialVersionUID = 1;

    private final LookupFunction answers;
    private final StreamJoin.Pairing pairing;

    FloorJoin(LookupFunction answers, StreamJoin.Pairing pairing) {
      this.answers = answers;
      this.pairing = pairing;
    }

    @Override
    public void open(OpenContext context) throws Exception {
      answers.open(new FunctionContext(getRuntimeContext()));
    }

    @Override
    public void flatMap(RowData probe, Collector<RowData> out) throws IOException {
      Collection<RowData> rows = answers.lookup(probe);
      if (rows.isEmpty()) {
        out.collect(pairing.join(probe, null));
      }
      for (RowData row : rows) {
        out.collect(pairing.join(probe, row));
      }
    }
  }
}
