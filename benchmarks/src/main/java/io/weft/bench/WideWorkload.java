package io.weft.bench;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Two {@link Streams} merged by key into one Paimon table with no changelog producer. */
final class WideWorkload implements Workload {
  private static final String PARTIAL_UPDATE = "Paimon's partial update";
  private static final String TABLE = "lake.db.wide";

  private final Settings settings;
  private final Arrival arrival;
  private final Streams streams;

  WideWorkload(Settings settings, Arrival arrival) {
    this.settings = settings;
    this.arrival = arrival;
    streams = new Streams(settings, arrival);
  }

  @Override
  public String title() {
    return "Wide table, " + streams;
  }

  @Override
  public List<Contender> contenders() {
    return List.of(
        new Contender("floor", Contender.FLOOR, streams::floor),
        new Contender("weft", Contender.WEFT, this::weft),
        new Contender("paimon-partial", PARTIAL_UPDATE, arena -> partialUpdate(arena, Map.of())),
        new Contender(
            "paimon-local-merge",
            PARTIAL_UPDATE,
            arena -> partialUpdate(arena, Map.of("local-merge-buffer-size", "64 mb"))),
        new Contender("join", Streams.JOIN, arena -> join(arena, false)),
        new Contender("join-mini-batch", Streams.JOIN, arena -> join(arena, true)));
  }

  @Override
  public void prepare(Arena arena) {
    streams.draw();
  }

  private Trial weft(Arena arena) {
    return into(
        arena, "weft-paimon", streams.leftJoin(), streams.inserts(stream -> TABLE), Plan.with());
  }

  /** One insert of padded rows: two inserts would be two writers, whose commits conflict. */
  private Trial partialUpdate(Arena arena, Map<String, String> tuning) {
    Map<String, String> options = streams.sequenceGroups();
    options.put("merge-engine", "partial-update");
    options.putAll(tuning);
    String sql =
        "INSERT INTO %s SELECT %s, %s FROM a UNION ALL SELECT %s, %s, %s FROM b"
            .formatted(
                TABLE,
                streams.left.columns(),
                Field.nulls(streams.right.group),
                Field.names("", streams.key),
                Field.nulls(streams.left.group),
                Field.names("", streams.right.group));
    return into(arena, "paimon", options, sql, Plan.with("Union"));
  }

  private Trial join(Arena arena, boolean miniBatch) {
    Plan plan = Streams.tuneJoin(arena, miniBatch);
    return into(arena, "paimon", new HashMap<>(), streams.join(TABLE), plan);
  }

  private Trial into(
      Arena arena, String catalog, Map<String, String> options, String sql, Plan plan) {
    streams.declare(arena);
    arena.lake(catalog, arena.directory().resolve("warehouse"));
    options.put("bucket", String.valueOf(settings.parallelism));
    arena.table(TABLE, streams.fields, streams.key, options);
    return new Trial(sql, plan, streams.expected(), () -> arena.read(TABLE, streams.fields));
  }

  @Override
  public List<Figure> figures() {
    return List.of(Figure.ownCost("own cost", Sample::wallSeconds, 2L * settings.rows));
  }

  @Override
  public List<Target> targets() {
    return switch (arrival) {
      case SCATTERED ->
          List.of(
              Target.lower(Figure.CPU, Streams.JOIN, 10),
              Target.lower(Figure.WALL, PARTIAL_UPDATE, 1),
              Target.under(Figure.CHECKPOINT, 1_000_000));
      case BURSTY ->
          List.of(
              Target.ratio(Figure.CPU, Streams.JOIN),
              Target.ratio(Figure.WALL, PARTIAL_UPDATE),
              Target.ratio(Figure.CPU, PARTIAL_UPDATE));
    };
  }
}
