package io.weft.bench;

import io.weft.cli.Job;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * {@link Upserts} into a GROUP BY. The writer runs first and the reader after it, so that each has
 * its own CPU time. Then the reader is stopped, misses a commit, and is restarted.
 */
final class ChangelogWorkload implements Workload {
  private static final String NORMALIZE = "ChangelogNormalize";
  private static final String PRODUCER = "the lookup producer";
  private static final Figure WRITER = Figure.reading("writer's CPU", Figure.CPU.format());
  private static final Figure BOTH =
      Figure.seconds(
          "CPU of both",
          sample ->
              sample.cpuSeconds() + sample.readings().getOrDefault(WRITER.name(), Double.NaN));
  private static final Figure RESTART = Figure.delay("restart");

  /** Where before-images come from. */
  private record Way(String name, String side, String catalog, Map<String, String> options) {}

  private static final List<Way> WAYS =
      List.of(
          new Way("weft", Contender.WEFT, "weft-paimon", Map.of("weft.changelog", "true")),
          new Way("normalize", NORMALIZE, "paimon", Map.of()),
          new Way(
              "lookup",
              PRODUCER,
              "paimon",
              Map.of(
                  "changelog-producer", "lookup",
                  "changelog-file.stats-mode", "none",
                  "changelog-file.compression", "none",
                  "lookup.cache-max-memory-size", "1 gb",
                  "lookup.cache-spill-compression", "none")));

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
    for (Way way : WAYS) {
      contenders.add(new Contender(way.name(), way.side(), arena -> trial(arena, way, true)));
      contenders.add(
          new Contender(way.name() + "-unbatched", way.side(), arena -> trial(arena, way, false)));
    }
    return contenders;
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
    String sql =
        Upserts.query(
            "%s /*+ OPTIONS('scan.mode' = 'from-snapshot-full', 'scan.snapshot-id' = '%d') */"
                .formatted(table.sqlName(), snapshot));
    Checksum afterRestart = upserts.totals(commits + 1);
    return new Trial(
        sql,
        tune(arena, way, miniBatch),
        afterRestart,
        () -> {
          upserts.write(table, commits + 1, commits + 1, scratch);
          totals.expect(afterRestart);
          if (miniBatch) {
            // The first change must not wait for its batch to fill.
            arena.useMiniBatches("20 ms");
          }
          long start = totals.conclude(arena.session().start(sql)).startNanos();
          arena.note(RESTART, (double) (totals.tally().firstNanos() - start));
          return totals.tally();
        },
        job -> {
          totals.await(job);
          Job.Cost cost = job.cost();
          arena.suspend(job);
          // The savepoint counts as a checkpoint: it holds the state of all keys.
          Job.Cost end = job.await();
          return new Job.Cost(
              cost.startNanos(), cost.wall(), cost.cpu(), end.checkpoints(), end.checkpointBytes());
        });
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
    return List.of(WRITER, BOTH, RESTART);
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
