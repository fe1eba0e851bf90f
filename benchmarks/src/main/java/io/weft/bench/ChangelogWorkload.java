package io.weft.bench;

import io.weft.api.Changelog;
import io.weft.cli.Job;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.internal.StreamTableEnvironmentImpl;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.Row;

/**
 * {@link Upserts} into a GROUP BY. The writer runs first and the reader after it, so that each has
 * its own CPU time. Then the reader is stopped, misses a commit, and is restarted.
 */
final class ChangelogWorkload implements Workload {
  static final String NORMALIZE = "ChangelogNormalize";
  static final String PRODUCER = "the lookup producer";
  private static final Figure WRITER = Figure.reading("writer's CPU", Figure.CPU.format());
  private static final Figure BOTH =
      Figure.seconds(
          "CPU of both",
          sample ->
              sample.cpuSeconds() + sample.readings().getOrDefault(WRITER.name(), Double.NaN));
  private static final Figure RESTART = Figure.delay("restart");

  /** Where before-images come from. */
  private record Way(
      String name, String side, String catalog, Map<String, String> options, Api api) {}

  private static final List<Way> PEERS =
      List.of(
          new Way("normalize", NORMALIZE, "paimon", Map.of(), Api.SQL),
          new Way(
              "lookup",
              PRODUCER,
              "paimon",
              Map.of(
                  "changelog-producer", "lookup",
                  "changelog-file.stats-mode", "none",
                  "changelog-file.compression", "none",
                  "lookup.cache-max-memory-size", "1 gb",
                  "lookup.cache-spill-compression", "none"),
              Api.SQL));

  private final Settings settings;
  private final Upserts upserts;

  ChangelogWorkload(Settings settings) {
    this.settings = settings;
    upserts = new Upserts(settings);
  }

  @Override
  public String title() {
    return String.format(
        Locale.ROOT,
        "Paimon upserts into GROUP BY: %,d %s keys, then %d commits of %,d updates",
        settings.rows,
        settings.keys.name().toLowerCase(Locale.ROOT),
        settings.commits,
        upserts.perCommit());
  }

  @Override
  public List<Contender> contenders() {
    List<Contender> contenders = new ArrayList<>();
    Map<String, String> own = Map.of("weft.changelog", "true");
    Stream<Way> weft =
        Variant.all(settings).stream()
            .map(variant ->
                new Way(variant.name(), Contender.WEFT, "weft-paimon", own, variant.api()));
    for (Way way : Stream.concat(weft, PEERS.stream()).toList()) {
      contenders.add(new Contender(way.name(), way.side(), arena -> trial(arena, way, true)));
      contenders.add(
          new Contender(way.name() + "-unbatched", way.side(), arena -> trial(arena, way, false)));
    }
    return contenders;
  }

  @Override
  public Set<Api> apis() {
    return Set.of(Api.SQL, Api.STREAM);
  }

  @Override
  public void prepare(Arena arena) {}

  private Trial trial(Arena arena, Way way, boolean miniBatch) {
    LakeTable table = new LakeTable(arena.directory().resolve("warehouse"), "upserts");
    Map<String, String> options = new HashMap<>(way.options());
    options.put("bucket", String.valueOf(settings.parallelism));
    options.put("continuous.discovery-interval", "100 ms");
    arena.lake(way.catalog(), table.warehouse());
    arena.table(table.sqlName(), upserts.fields(), settings.keys.fields(), options);

    int commits = arena.isWarmup() ? (settings.commits + 1) / 2 : settings.commits;
    Path scratch = arena.directory().resolve("tmp");
    long cpu = Job.processCpuNanos();
    long snapshot = upserts.write(table, 0, commits, scratch);
    arena.note(WRITER, (double) (Job.processCpuNanos() - cpu) / 1e9);

    Watch totals = Watch.table(Upserts.TOTALS);
    totals.expect(upserts.totals(commits));
    arena.sink("totals", Upserts.TOTALS, () -> totals);
    Plan plan = tune(arena, way, miniBatch);
    Supplier<Program> reader = () -> reader(arena, way.api(), table, snapshot, plan);
    Checksum afterRestart = upserts.totals(commits + 1);
    return new Trial(
        reader.get(),
        () -> afterRestart,
        () -> {
          upserts.write(table, commits + 1, commits + 1, scratch);
          totals.expect(afterRestart);
          if (miniBatch) {
            // The first change must not wait for its batch to fill.
            arena.useMiniBatches("20 ms");
          }
          long start = totals.conclude(reader.get().start(arena.session())).startNanos();
          arena.note(RESTART, (double) (totals.tally().firstNanos() - start));
          return totals.tally();
        },
        job -> {
          totals.await(job);
          Job.Cost cost = job.cost();
          arena.note(
              Figure.FIRST_RESULT,
              (double) (totals.tally().firstNanos() - cost.startNanos()) / 1e9);
          arena.suspend(job);
          // The savepoint counts as a checkpoint: it holds the state of all keys.
          Job.Cost end = job.await();
          return new Job.Cost(
              cost.startNanos(), cost.wall(), cost.cpu(), end.checkpoints(), end.checkpointBytes());
        });
  }

  /** Through either interface, the changes go into the peers' aggregate. */
  @SuppressWarnings("unchecked") // Flink goes by the stream's type, and takes RowData as it is.
  private static Program reader(Arena arena, Api api, LakeTable table, long snapshot, Plan plan) {
    Map<String, String> start =
        Map.of("scan.mode", "from-snapshot-full", "scan.snapshot-id", String.valueOf(snapshot));
    if (api == Api.SQL) {

      return new Program.Sql("INSERT INTO totals " + Upserts.query(table.hinted(start)), plan);
    }
    StreamTableEnvironmentImpl tables = arena.session().tables();
    List<Field> read = Field.values("v", 3);
    Changelog changelog =
        Changelog.of(tables, table.sqlName())
            .select(read.stream().map(Field::name).toArray(String[]::new));
    for (Map.Entry<String, String> option : start.entrySet()) {
      changelog = changelog.option(option.getKey(), option.getValue());
    }
    DataStream<?> changes =
        tables
            .execEnv()
            .fromSource(
                changelog.source(),
                WatermarkStrategy.noWatermarks(),
                "changes",
                InternalTypeInfo.of(Field.rowType(read)));
    Table input = tables.fromChangelogStream((DataStream<Row>) changes);
    return new Program.TableApi(
        tables.sqlQuery(Upserts.query(input.toString())).insertInto("totals"), plan);
  }

  private static Plan tune(Arena arena, Way way, boolean miniBatch) {
    arena.useRocksDb();
    List<String> operators = new ArrayList<>();
    if (miniBatch) {
      arena.useMiniBatches("500 ms");
      operators.addAll(List.of("MiniBatchAssigner", "LocalGroupAggregate"));
    }
    if (way.side().equals(NORMALIZE)) {
      operators.add(NORMALIZE);
    }
    return new Plan(operators);
  }

  @Override
  public List<Figure> figures() {
    return List.of(
        WRITER,
        BOTH,
        RESTART,
        Figure.allocation(
            Figure.ALLOCATED,
            sample -> settings.rows + (double) settings.commits * upserts.perCommit()));
  }

  @Override
  public List<Target> targets() {
    return List.of(
        Target.lower(Figure.CPU, NORMALIZE, 3),
        Target.lower(BOTH, PRODUCER, 1.5),
        Target.ratio(RESTART, NORMALIZE),
        Target.ratio(RESTART, PRODUCER),
        Target.under(Figure.CHECKPOINT, 1_000_000));
  }
}
