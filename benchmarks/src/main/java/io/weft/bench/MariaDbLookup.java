package io.weft.bench;

import io.weft.servers.MariaDb;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A stream of probes, left-joined by primary key to a MariaDB table that does not change. */
final class MariaDbLookup implements Workload {
  static final String UNCACHED = "the JDBC connector uncached";
  static final String CACHED = "its warm PARTIAL cache";
  private static final Figure COST =
      Figure.reading("per lookup", nanos -> String.format(Locale.ROOT, "%,.0f ns", nanos));
  private static final Figure TOTAL_COST = Figure.perRow("with load", Sample::wallSeconds);

  private final Settings settings;
  private final Dimension dimension;
  private int[] probes = {};
  private @Nullable MariaDb server;

  MariaDbLookup(Settings settings) {
    settings.requireOneSubtask("mariadb");
    this.settings = settings;
    dimension = new Dimension(settings, 1);
  }

  @Override
  public String title() {
    return String.format(
        Locale.ROOT,
        "MariaDB lookup, full cache: %s, %s probes, %d %% misses",
        dimension,
        settings.probes.name().toLowerCase(Locale.ROOT),
        settings.misses);
  }

  @Override
  public void prepare(Arena arena) {
    int[] drawn = Probes.draw(settings, dimension.keys());
    // Each key comes once before the timed probes, which warms a cache that fills on demand.
    probes = IntStream.concat(IntStream.of(drawn).distinct(), IntStream.of(drawn)).toArray();
    try {
      server = new MariaDb();
      load(server);
    } catch (IOException | InterruptedException | SQLException e) {
      throw new IllegalStateException("Cannot use the benchmark's MariaDB: " + e.getMessage(), e);
    }
  }

  private void load(MariaDb maria) throws SQLException {
    List<Field> fields = dimension.stored();
    String columns =
        fields.stream()
            .map(field -> field.name() + " " + field.type().postgres.replace("text", "varchar(40)"))
            .collect(Collectors.joining(", "));
    maria.execute(
        "CREATE TABLE dim (%s, PRIMARY KEY (%s))"
            .formatted(columns, Field.names("", dimension.key())));
    for (int first = 0; first < dimension.rows(); first += 10_000) {
      maria.execute(
          IntStream.range(first, Math.min(dimension.rows(), first + 10_000))
              .mapToObj(number -> dimension.row(number, 0))
              .map(row ->
                  IntStream.range(0, fields.size())
                      .mapToObj(at -> fields.get(at).type().toJava(row, at).toString())
                      .collect(Collectors.joining("', '", "('", "')")))
              .collect(Collectors.joining(", ", "INSERT INTO dim VALUES ", "")));
    }
  }

  @Override
  public List<Contender> contenders() {
    Map<String, String> partial =
        Map.of(
            "lookup.cache",
            "PARTIAL",
            "lookup.partial-cache.max-rows",
            String.valueOf(4L * settings.rows));
    return List.of(
        new Contender(
            "weft",
            Contender.WEFT,
            arena ->
                join(arena, Map.of("weft.cache", "full", "weft.refresh-interval", "1 h"), true)),
        new Contender("jdbc", UNCACHED, arena -> join(arena, Map.of(), false)),
        new Contender("jdbc-partial", CACHED, arena -> join(arena, partial, true)));
  }

  /** With no cache there is nothing to warm, and a hundredth of the probes will do. */
  private Trial join(Arena arena, Map<String, String> cache, boolean cached) {
    MariaDb maria = Objects.requireNonNull(server);
    int timed = Probes.count(settings, dimension.keys());
    int warming = cached ? probes.length - timed : 0;
    int count = cached ? timed : Math.max(1, timed / 100);
    Map<String, String> options = new HashMap<>(cache);
    // The server then parses the lookup's statement once.
    options.putAll(
        Map.of(
            "connector",
            "jdbc",
            "url",
            maria.url() + "&user=weft&useServerPrepStmts=true",
            "table-name",
            "dim"));
    arena.charge(new ProcessTree(maria.pid())::cpuSeconds);
    arena.session().execute("LOAD MODULE weft");
    arena.connect("dim", dimension.stored(), dimension.key(), options);

    Rows keys = new Rows(settings, List.of());
    AtomicLong began = new AtomicLong();
    arena.source(
        "probes",
        dimension.key(),
        Rows.dealt(
            warming + count,
            i -> {
              if (i == warming) {
                began.set(System.nanoTime());
              }
              return keys.key(probes[i]);
            }));
    Tally tally = arena.tally("joined", dimension.joined());
    return new Trial(
        dimension.join("", "dim", List.of()),
        Plan.with("LookupJoin"),
        dimension.checksum(probes, warming + count, false, 0),
        () -> {
          arena.note(COST, (double) (tally.lastNanos() - began.get()) / count);
          return tally;
        });
  }

  @Override
  public List<Figure> figures() {
    return List.of(Figure.SERVER_CPU, Figure.rows("probes"), COST, TOTAL_COST);
  }

  @Override
  public List<Target> targets() {
    return List.of(
        Target.lower(COST, UNCACHED, 50),
        Target.lower(TOTAL_COST, UNCACHED, 50),
        Target.lower(COST, CACHED, 3));
  }

  @Override
  public void close() throws IOException {
    if (server != null) {
      server.close();
    }
  }
}
