package io.weft.bench;

import io.weft.cli.Job;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Two {@link Streams} merged by key into one PostgreSQL table. */
final class PostgresWide extends PostgresWorkload {
  private static final String TABLE = "wide";

  private final Arrival arrival;
  private final Streams streams;

  PostgresWide(Settings settings, Arrival arrival) {
    super(settings);
    this.arrival = arrival;
    streams = new Streams(settings, arrival);
  }

  @Override
  public String title() {
    return "PostgreSQL wide table, " + streams;
  }

  @Override
  void prepare() {
    streams.draw();
  }

  @Override
  public List<Contender> contenders() {
    Stream<Contender> peers =
        Stream.of(
            new Contender("holo-512", HoloTables.SIDE, arena -> holo(arena, 1, 512)),
            new Contender("holo-4096", HoloTables.SIDE, arena -> holo(arena, 1, 4096)),
            new Contender("holo-4096x2", HoloTables.SIDE, arena -> holo(arena, 2, 4096)),
            new Contender("join", Streams.JOIN, arena -> join(arena, false)),
            new Contender("join-mini-batch", Streams.JOIN, arena -> join(arena, true)));
    return Stream.concat(Variant.contenders(settings, this::weft).stream(), peers).toList();
  }

  @Override
  public Set<Api> apis() {
    return Set.of(Api.SQL, Api.STREAM);
  }

  private Trial weft(Arena arena, Variant variant) {
    server().drop(TABLE);
    Map<String, String> options = weftSink(TABLE);
    options.putAll(streams.leftJoin());
    arena.connect(TABLE, streams.fields, streams.key, options);
    return trial(arena, streams.write(arena, variant.api(), TABLE));
  }

  /** A sink for each stream, since one has only one guard. */
  private Trial holo(Arena arena, int threads, int batch) {
    createTable();
    for (Streams.Updates stream : streams.all) {
      Map<String, String> options = HoloTables.options(url(), TABLE, threads, batch);
      options.put(HoloTables.GUARD, stream.version.name());
      arena.connect(sinkOf(stream), stream.fields(), streams.key, options);
    }
    return trial(arena, streams.inserts(PostgresWide::sinkOf), Plan.with());
  }

  private static String sinkOf(Streams.Updates stream) {
    return TABLE + "_" + stream.name;
  }

  private Trial join(Arena arena, boolean miniBatch) {
    createTable();
    arena.connect(TABLE, streams.fields, streams.key, jdbcSink(TABLE));
    return trial(arena, streams.join(TABLE), Streams.tuneJoin(arena, miniBatch));
  }

  private void createTable() {
    server().drop(TABLE);
    server().create(TABLE, streams.fields, streams.key);
  }

  private Trial trial(Arena arena, String sql, Plan plan) {
    return trial(arena, new Program.Sql(sql, plan));
  }

  private Trial trial(Arena arena, Program program) {
    streams.declare(arena);
    server().serve(arena);
    return new Trial(
        program, streams::expected, () -> server().read(TABLE, streams.fields), Job::await);
  }

  @Override
  public List<Figure> figures() {
    return List.of(
        Figure.SERVER_CPU,
        Figure.rate("updates", 2L * settings.rows, Sample::wallSeconds),
        Figure.allocation(Figure.ALLOCATED, sample -> (double) streams.updates()));
  }

  @Override
  public List<Target> targets() {
    double times = arrival == Arrival.BURSTY ? 5 : 1;
    return List.of(
        Target.lower(Figure.CPU, HoloTables.SIDE, times),
        Target.lower(Figure.WALL, HoloTables.SIDE, times),
        Target.lower(Figure.CPU, Streams.JOIN, 5));
  }
}
