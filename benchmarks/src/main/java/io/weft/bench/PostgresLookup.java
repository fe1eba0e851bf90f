package io.weft.bench;

import io.weft.api.LookupTable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A stream of probes, left-joined by primary key to a PostgreSQL table that does not change. */
final class PostgresLookup extends PostgresWorkload {
  private static final String TABLE = "dim";
  private static final Figure COST = Figure.perRow("per lookup", Sample::steadySeconds);
  private static final Figure TOTAL_COST = Figure.perRow("with load", Sample::wallSeconds);
  private static final Figure CPU = Figure.perRow("CPU per lookup", Sample::cpuSeconds);

  /**
   * @param capacity the rows in flight for Weft and holo-client, or null for Flink's default
   * @param cache Weft's, unless {@code --cache} is given
   * @param holoThreads a contender for each of these numbers of connections
   * @param jdbcDivisor the JDBC connector gets only one in so many of the probes
   */
  private record Variation(
      String subject,
      Duration delay,
      @Nullable Integer capacity,
      Variant.Cache cache,
      List<Integer> holoThreads,
      int jdbcDivisor,
      List<Target> targets) {}

  private final Variation variation;
  private final Dimension dimension;
  private int[] probes = {};
  private @Nullable DelayProxy proxy;

  private PostgresLookup(Settings settings, Variation variation) {
    super(settings);
    this.variation = variation;
    dimension = new Dimension(settings, 1);
  }

  static PostgresLookup uncached(Settings settings) {
    List<Target> targets =
        List.of(
            Target.lower(COST, JDBC, 10),
            Target.lower(COST, HoloTables.SIDE, 1.3),
            Target.ratio(CPU, JDBC),
            Target.ratio(CPU, HoloTables.SIDE));
    return new PostgresLookup(
        settings,
        new Variation(
            "uncached", Duration.ZERO, null, Variant.Cache.NONE, List.of(1, 2, 3), 20, targets));
  }

  static PostgresLookup distant(Settings settings) {
    List<Target> targets =
        List.of(Target.lower(COST, JDBC, 100), Target.ratio(COST, HoloTables.SIDE));
    return new PostgresLookup(
        settings,
        new Variation(
            "uncached, 2 ms away, 5,000 in flight",
            Duration.ofMillis(2),
            5000,
            Variant.Cache.NONE,
            List.of(3),
            1000,
            targets));
  }

  static PostgresLookup full(Settings settings) {

    List<Target> targets =
        List.of(Target.lower(COST, JDBC, 50), Target.lower(TOTAL_COST, JDBC, 50));
    return new PostgresLookup(
        settings,
        new Variation(
            "full cache", Duration.ZERO, null, Variant.Cache.FULL, List.of(), 100, targets));
  }

  @Override
  public String title() {
    return String.format(
        Locale.ROOT,
        "PostgreSQL lookup, %s: %s, %s probes, %d %% misses",
        variation.subject,
        dimension,
        settings.probes.name().toLowerCase(Locale.ROOT),
        settings.misses);
  }

  @Override
  void prepare() {
    probes = Probes.draw(settings, dimension.keys());
    server().create(TABLE, dimension.stored(), dimension.key());
    server().load(TABLE, dimension.stored(), dimension.rows(), number -> dimension.row(number, 0));
    if (!variation.delay.isZero()) {
      proxy = new DelayProxy(server().port(), variation.delay);
    }
  }

  @Override
  String url() {
    return proxy == null ? super.url() : Postgres.url(proxy.port());
  }

  @Override
  public List<Contender> contenders() {
    List<Contender> contenders = new ArrayList<>();
    contenders.addAll(
        Variant.floors(
            settings, (arena, api) -> job(arena, probes.length, true).floor(api, probes)));
    contenders.addAll(Variant.contenders(settings, this::weft));
    for (int threads : variation.holoThreads) {
      contenders.add(
          new Contender("holo-" + threads, HoloTables.SIDE, arena -> holo(arena, threads)));
    }
    contenders.add(new Contender("jdbc", JDBC, this::jdbc));
    if (settings.caches.contains(Variant.Cache.PARTIAL)) {
      contenders.add(new Contender("jdbc-partial", JDBC, this::jdbcPartial));
    }
    return contenders;
  }

  @Override
  public Set<Api> apis() {
    return Set.of(Api.values());
  }

  @Override
  public boolean hasCacheModes() {
    return true;
  }

  private Trial weft(Arena arena, Variant variant) {
    Variant.Cache cache = Objects.requireNonNullElse(variant.cache(), variation.cache);
    Map<String, String> options = Postgres.options(WEFT, url(), TABLE);
    options.put("weft.cache", cache.option());
    if (cache != Variant.Cache.NONE) {
      options.put("weft.refresh-interval", "1 h");
    }
    arena.connect(TABLE, dimension.stored(), dimension.key(), options);
    ProbeJob job = job(arena, probes.length, false);
    int capacity = Objects.requireNonNullElse(variation.capacity, ProbeJob.CAPACITY);
    return switch (variant.api()) {
      case SQL ->
          job.sql(
              hint(),
              TABLE,
              cache == Variant.Cache.NONE
                  ? Plan.with("LookupJoin", "async")
                  : Plan.with("LookupJoin"));
      case FUNCTION -> job.function(LookupTable.of(arena.session().tables(), TABLE));
      case STREAM ->
          job.stream(
              LookupTable.of(arena.session().tables(), TABLE), cache.asksTheStore() ? capacity : 0);
    };
  }

  /** One batch may hold all rows in flight. Its table has only the columns that are read. */
  private Trial holo(Arena arena, int threads) {
    int batch = variation.capacity == null ? 128 : variation.capacity;
    Map<String, String> options = HoloTables.options(url(), TABLE, threads, batch);
    return join(
        arena, dimension.joined(), options, Plan.with("LookupJoin", "async"), probes.length);
  }

  private Trial jdbc(Arena arena) {
    int count = Math.min(probes.length, Math.max(100, probes.length / variation.jdbcDivisor));
    Map<String, String> options = Postgres.options("jdbc", url(), TABLE);
    return join(arena, dimension.stored(), options, Plan.with("LookupJoin"), count);
  }

  /** It gets every probe, since with fewer its cache would be colder than Weft's. */
  private Trial jdbcPartial(Arena arena) {
    Map<String, String> options = Postgres.options("jdbc", url(), TABLE);
    options.put("lookup.cache", "PARTIAL");
    options.put("lookup.partial-cache.max-rows", String.valueOf(4L * settings.rows));
    return join(arena, dimension.stored(), options, Plan.with("LookupJoin"), probes.length);
  }

  private Trial join(
      Arena arena, List<Field> fields, Map<String, String> options, Plan plan, int count) {
    arena.connect(TABLE, fields, dimension.key(), options);
    return job(arena, count, false).sql(hint(), TABLE, plan);
  }

  private ProbeJob job(Arena arena, int count, boolean constant) {
    int sent = arena.isWarmup() ? Math.max(1, count / 2) : count;
    Rows keys = new Rows(settings, List.of());
    server().serve(arena);
    return new ProbeJob(
        arena,
        dimension,
        Rows.dealt(sent, i -> keys.key(probes[i])),
        dimension.checksum(probes, sent, constant, 0));
  }

  private String hint() {
    return variation.capacity == null
        ? ""
        : "/*+ LOOKUP('table' = 'r', 'capacity' = '%d') */".formatted(variation.capacity);
  }

  @Override
  public List<Figure> figures() {
    return List.of(
        Figure.SERVER_CPU,
        Figure.rows("probes"),
        COST,
        TOTAL_COST,
        CPU,
        COST.aboveFloor("own cost, steady"),
        Figure.allocation(
                Figure.ALLOCATED_LATER, sample -> (double) sample.output().checksum().rows())
            .aboveFloor());
  }

  @Override
  public List<Target> targets() {
    return variation.targets;
  }

  @Override
  public void close() throws IOException {
    if (proxy != null) {
      proxy.close();
    }
    super.close();
  }
}
