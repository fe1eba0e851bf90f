package io.weft.bench;

import io.weft.cli.Job;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** {@link Streams} merged by key into one Paimon table with no changelog producer. */
class WideWorkload implements Workload {
  static final String PARTIAL_UPDATE = "Paimon's partial update";
  private static final String TABLE = "lake.db.wide";

  private final Settings settings;
  private final Arrival arrival;
  private final Streams streams;

  WideWorkload(Settings settings, Arrival arrival) {
    this(settings, arrival, new Streams(settings, arrival));
  }

  WideWorkload(Settings settings, Arrival arrival, Streams streams) {
    this.settings = settings;
    this.arrival = arrival;
    this.streams = streams;
  }

  @Override
  public String title() {
    return "Wide table, " + streams;
  }

  @Override
  public List<Contender> contenders() {
    return Stream.of(
            Variant.floors(settings, streams::floor),
            Variant.contenders(settings, this::weft),
            merges(),
            joins())
        .flatMap(List::stream)
        .toList();
  }

  @Override
  public Set<Api> apis() {
    return Set.of(Api.SQL, Api.STREAM);
  }

  private List<Contender> merges() {
    return List.of(
        new Contender("paimon-partial", PARTIAL_UPDATE, arena -> partialUpdate(arena, Map.of())),
        new Contender(
            "paimon-local-merge",
            PARTIAL_UPDATE,
            arena -> partialUpdate(arena, Map.of("local-merge-buffer-size", "64 mb"))));
  }

  /** The contenders that keep the streams in Flink's state. */
  List<Contender> joins() {
    return List.of(
        new Contender("join", Streams.JOIN, arena -> join(arena, Streams.tuneJoin(arena, false))),
        new Contender(
            "join-mini-batch", Streams.JOIN, arena -> join(arena, Streams.tuneJoin(arena, true))));
  }

  @Override
  public void prepare(Arena arena) {
    streams.draw();
  }

  private Trial weft(Arena arena, Variant variant) {
    create(arena, "weft-paimon", streams.leftJoin());
    return trial(arena, streams.write(arena, variant.api(), TABLE));
  }

  /** One insert of padded rows: two inserts would be two writers, whose commits conflict. */
  private Trial partialUpdate(Arena arena, Map<String, String> tuning) {
    Map<String, String> options = streams.sequenceGroups();
    options.put("merge-engine", "partial-update");
    options.putAll(tuning);
    String sql = streams.union(TABLE, Streams.Updates::padded);
    return into(arena, "paimon", options, sql, Plan.with("Union"));
  }

  Trial join(Arena arena, Plan plan) {
    return into(arena, "paimon", new HashMap<>(), streams.join(TABLE), plan);
  }

  private Trial into(
      Arena arena, String catalog, Map<String, String> options, String sql, Plan plan) {
    create(arena, catalog, options);
    return trial(arena, new Program.Sql(sql, plan));
  }

  private void create(Arena arena, String catalog, Map<String, String> options) {
    streams.declare(arena);
    arena.lake(catalog, arena.directory().resolve("warehouse"));
    options.put("bucket", String.valueOf(settings.parallelism));
    arena.table(TABLE, streams.fields, streams.key, options);
  }

  private Trial trial(Arena arena, Program program) {
    return new Trial(
        program, streams::expected, () -> arena.read(TABLE, streams.fields), Job::await);
  }

  @Override
  public List<Figure> figures() {
    return List.of(
        Figure.ownCost("own cost", Sample::wallSeconds, streams.updates()),
        Figure.allocation(Figure.ALLOCATED, sample -> (double) streams.updates()).aboveFloor());
  }

  @Override
  public List<Target> targets() {
    return switch (arrival) {
      case SCATTERED ->
          List.of(
              Target.lower(Figure.CPU, Streams.JOIN, 10),
              Target.lower(Figure.CPU, PARTIAL_UPDATE, 1.5),
              Target.lower(Figure.WALL, PARTIAL_UPDATE, 1),
              Target.under(Figure.CHECKPOINT, 1_000_000));
      case BURSTY ->
          List.of(
              Target.ratio(Figure.CPU, Streams.JOIN),
              Target.ratio(Figure.WALL, PARTIAL_UPDATE),
              Target.lower(Figure.CPU, PARTIAL_UPDATE, 2));
    };
  }
}
