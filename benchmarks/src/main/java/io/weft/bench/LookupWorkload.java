package io.weft.bench;

import io.weft.cli.local.Finder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.apache.flink.table.data.RowData;

/** A stream of probes, left-joined by primary key to a Paimon table that does not change. */
@SuppressWarnings("NullAway.Init") // Filled by prepare.
final class LookupWorkload implements Workload {
  private static final String PAIMON = "Paimon";

  private final Settings settings;
  private final List<Field> key;
  private final List<Field> selected;
  private final Rows joined;
  private final Figure steadyCost;
  private final Figure totalCost;

  private Path warehouse;
  private int[] probes;
  private Checksum expected;
  private Checksum expectedOfFloor;

  LookupWorkload(Settings settings) {
    this.settings = settings;
    key = settings.keys.fields();
    selected = Field.values("v", Math.min(settings.select, settings.columns));
    joined = new Rows(settings, selected);
    int lookups = settings.rows * settings.probesPerRow;
    steadyCost = Figure.ownCost("own cost, steady", Sample::steadySeconds, lookups);
    totalCost = Figure.ownCost("own cost with load", Sample::wallSeconds, lookups);
  }

  @Override
  public String title() {
    return String.format(
        Locale.ROOT,
        "Lookup: %,d rows, %d of %d columns by %s key, %,d %s probes, %d %% misses",
        settings.rows,
        selected.size(),
        settings.columns,
        settings.keys.name().toLowerCase(Locale.ROOT),
        settings.rows * settings.probesPerRow,
        settings.probes.name().toLowerCase(Locale.ROOT),
        settings.misses);
  }

  @Override
  public List<Contender> contenders() {
    List<Contender> contenders = new ArrayList<>();
    contenders.add(new Contender("floor", Contender.FLOOR, this::floor));
    contenders.add(
        new Contender("weft", Contender.WEFT, arena -> stored(arena, "weft-paimon", "", Map.of())));
    contenders.addAll(paimon("", ""));
    if (settings.parallelism > 1) {
      contenders.addAll(paimon("-shuffle", "/*+ LOOKUP('table' = 'r', 'shuffle' = 'true') */"));
    }
    return contenders;
  }

  /** Each mode with room for the whole table in memory, and no compression to undo. */
  private List<Contender> paimon(String suffix, String hint) {
    return List.of("AUTO", "FULL", "MEMORY").stream()
        .map(
            mode -> {
              Map<String, String> options =
                  Map.of(
                      "lookup.cache",
                      mode,
                      "lookup.cache-max-memory-size",
                      "1 gb",
                      "lookup.cache-spill-compression",
                      "none",
                      "lookup.cache.bloom.filter.enabled",
                      String.valueOf(settings.misses > 0),
                      "lookup.cache-rows",
                      String.valueOf(2L * settings.rows));
              String name = "paimon-" + mode.toLowerCase(Locale.ROOT) + suffix;
              return new Contender(name, PAIMON, arena -> stored(arena, "paimon", hint, options));
            })
        .toList();
  }

  @Override
  public void prepare(Arena arena) {
    probes = Probes.draw(settings);
    expected = answer(probe -> probe);
    expectedOfFloor = answer(probe -> 0);

    Rows rows = new Rows(settings, Field.values("v", settings.columns));
    warehouse = arena.directory().resolve("warehouse");
    arena.lake("paimon", warehouse);
    // Paimon's AUTO is a partial cache only on fixed buckets, and fastest on a compacted table.
    arena.table(
        "lake.db.dimension",
        rows.fields(),
        key,
        Map.of(
            "bucket", String.valueOf(settings.parallelism), "full-compaction.delta-commits", "1"));
    arena.source("generated", rows.fields(), Rows.dealt(settings.rows, row -> rows.row(row, row)));
    arena.batch(
        "INSERT INTO lake.db.dimension SELECT %s FROM generated"
            .formatted(Field.names("", rows.fields())));
  }

  private Checksum answer(IntUnaryOperator content) {
    return Checksum.of(
        joined.fields(),
        probes.length,
        i ->
            hits(i) ? joined.row(probes[i], content.applyAsInt(probes[i])) : joined.key(probes[i]));
  }

  private boolean hits(int probe) {
    return probes[probe] < settings.rows;
  }

  /**
   * Answers with one constant row. It follows the probes to miss where they do, without a search.
   */
  private Trial floor(Arena arena) {
    Collection<RowData> constant = List.of(joined.row(0, 0));
    Finder finder =
        (subtask, parallelism) -> {
          int[] calls = {0};
          return ignored -> hits(subtask + parallelism * calls[0]++) ? constant : List.of();
        };
    arena.lookup("dimension", joined.fields(), finder);
    return join(arena, "", "dimension", expectedOfFloor);
  }

  private Trial stored(Arena arena, String catalog, String hint, Map<String, String> options) {
    arena.lake(catalog, warehouse);
    String tuning =
        options.isEmpty() ? "" : " /*+ OPTIONS(%s) */".formatted(Arena.options(options));
    return join(arena, hint, "lake.db.dimension" + tuning, expected);
  }

  private Trial join(Arena arena, String hint, String dimension, Checksum answer) {
    Rows keys = new Rows(settings, List.of());
    arena.source("probes", key, Rows.dealt(probes.length, i -> keys.key(probes[i])));
    Tally tally = arena.tally("joined", joined.fields());
    String sql =
        """
        INSERT INTO joined SELECT %s %s, %s
        FROM probes AS l LEFT JOIN %s FOR SYSTEM_TIME AS OF l.proc AS r ON %s
        """
            .formatted(
                hint,
                Field.names("l.", key),
                Field.names("r.", selected),
                dimension,
                Field.equal(key));
    Plan plan = hint.isEmpty() ? Plan.with("LookupJoin") : Plan.with("LookupJoin", "shuffle");
    return new Trial(sql, plan, answer, () -> tally);
  }

  @Override
  public List<Figure> figures() {
    return List.of(Figure.seconds("load", Sample::loadSeconds), steadyCost, totalCost);
  }

  @Override
  public List<Target> targets() {
    return List.of(
        Target.lower(steadyCost, PAIMON, 4),
        Target.lower(totalCost, PAIMON, 4),
        Target.lower(Figure.WALL, PAIMON, 2.5));
  }
}
