package io.weft.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.table.data.GenericRowData;

/** A public benchmark's {@link Enrichment}, with its tables in Paimon or in CSV files. */
@SuppressWarnings("NullAway.Init") // Filled by prepare.
final class EnrichmentWorkload implements Workload {
  static final String CSV_LOOKUP = "Flink's CSV lookup";

  /** How many facts a run sends, and the checksums of its join and of the floor's. */
  private record Input(int count, Checksum joined, Checksum constant) {}

  private final Settings settings;
  private final String subject;
  private final Function<Settings, Enrichment> generator;
  private final boolean csv;
  private final Figure ownCost;
  private final List<ConstantSide> constants = new ArrayList<>();
  private Enrichment query;
  private Path warehouse;
  private Input warmup;
  private Input timed;

  private EnrichmentWorkload(
      Settings settings, String subject, boolean csv, Function<Settings, Enrichment> generator) {
    this.csv = csv;
    this.settings = settings;
    this.subject = subject;
    this.generator = generator;
    ownCost = Figure.ownCost("own cost with load", Sample::wallSeconds, settings.rows);
  }

  static Workload q13(Settings settings) {
    return new EnrichmentWorkload(
        settings, "Nexmark q13", false, given -> new Nexmark(given).q13());
  }

  static Workload q13FromCsv(Settings settings) {
    return new EnrichmentWorkload(
        settings, "Nexmark q13 from a CSV file", true, given -> new Nexmark(given).q13());
  }

  static Workload q20(Settings settings) {
    return new EnrichmentWorkload(
        settings, "Nexmark q20 as a lookup", false, given -> new Nexmark(given).q20());
  }

  static Workload tpch(Settings settings) {
    return new EnrichmentWorkload(
        settings,
        "TPC-H lineitem with four dimensions",
        false,
        given -> new TpchStar(given).query());
  }

  @Override
  public String title() {
    return String.format(Locale.ROOT, "%s: %,d facts", subject, settings.rows);
  }

  @Override
  public void prepare(Arena arena) {
    query = generator.apply(settings);
    warehouse = arena.directory().resolve("warehouse");
    arena.lake("paimon", warehouse);
    List<Enrichment.Index> indexes = new ArrayList<>();
    for (Enrichment.Side side : query.sides()) {
      List<GenericRowData> rows = side.rows().get();
      if (csv) {
        writeFile(side, rows);
      } else {
        writeTable(arena, side, rows);
      }
      Map<List<Long>, List<Object>> matches = side.index(rows);
      indexes.add(matches::get);
      constants.add(new ConstantSide(side, matches, rows.size()));
    }
    warmup = input(Math.max(1, settings.rows / LookupWorkload.WARMUP_DIVISOR), indexes);
    timed = input(settings.rows, indexes);
  }

  private void writeTable(Arena arena, Enrichment.Side side, List<GenericRowData> rows) {
    LakeTable table = new LakeTable(warehouse, side.name());
    Map<String, String> options = Map.of("bucket", String.valueOf(settings.parallelism));
    arena.table(table.sqlName(), side.fields(), side.key(), options);
    table.load(LakeTable.Layout.COMPACTED, rows.size(), rows::get);
  }

  /** The side input holds only digits, which need no quotes. */
  private void writeFile(Enrichment.Side side, List<GenericRowData> rows) {
    try {
      Files.write(
          file(side), rows.stream().map(row -> row.getField(0) + "," + row.getField(1)).toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Path file(Enrichment.Side side) {
    return warehouse.resolveSibling(side.name() + ".csv");
  }

  private Input input(int count, List<Enrichment.Index> indexes) {
    return new Input(
        count, query.checksum(count, indexes), query.checksum(count, List.copyOf(constants)));
  }

  @Override
  public List<Contender> contenders() {
    List<Contender> contenders = new ArrayList<>();
    contenders.add(new Contender("floor", Contender.FLOOR, this::floor));
    if (csv) {
      Map<String, String> weft =
          Map.of("connector", "filesystem", "format", "csv", "weft.refresh-interval", "1 h");
      Map<String, String> legacy = Map.of("connector.type", "filesystem", "format.type", "csv");
      contenders.add(
          new Contender("weft", Contender.WEFT, arena -> joinFiles(arena, "path", weft)));
      contenders.add(
          new Contender(
              "flink-csv", CSV_LOOKUP, arena -> joinFiles(arena, "connector.path", legacy)));
      return contenders;
    }
    contenders.add(
        new Contender("weft", Contender.WEFT, arena -> join(arena, "weft-paimon", Map.of())));
    for (PaimonCache mode : PaimonCache.values()) {
      contenders.add(
          new Contender(
              mode.contender(), mode.side(), arena -> join(arena, "paimon", mode.roomy(settings))));
    }
    return contenders;
  }

  private Trial floor(Arena arena) {
    constants.forEach(side -> side.declare(arena));
    return trial(arena, query.sql(Enrichment.Side::name), Input::constant);
  }

  private Trial join(Arena arena, String catalog, Map<String, String> options) {
    arena.lake(catalog, warehouse);
    return trial(
        arena,
        query.sql(side -> new LakeTable(warehouse, side.name()).hinted(options)),
        Input::joined);
  }

  private Trial joinFiles(Arena arena, String pathOption, Map<String, String> options) {
    if (options.containsKey("weft.refresh-interval")) {
      arena.session().execute("LOAD MODULE weft");
    }
    for (Enrichment.Side side : query.sides()) {
      Map<String, String> all = new HashMap<>(options);
      all.put(pathOption, file(side).toUri().toString());
      arena
          .session()
          .execute(
              "CREATE TEMPORARY TABLE %s (%s) WITH (%s)"
                  .formatted(side.name(), Field.ddl(side.fields()), Arena.options(all)));
    }
    return trial(arena, query.sql(Enrichment.Side::name), Input::joined);
  }

  private Trial trial(Arena arena, String sql, Function<Input, Checksum> expected) {
    Input input = arena.isWarmup() ? warmup : timed;
    arena.source("facts", query.fields(), Rows.dealt(input.count(), query.fact()::apply));
    Tally tally = arena.tally("joined", query.joined());
    return new Trial(sql, Plan.with("LookupJoin"), expected.apply(input), () -> tally);
  }

  @Override
  public List<Figure> figures() {
    return List.of(
        Figure.rows("results"),
        ownCost,
        Figure.allocation(Figure.ALLOCATED, sample -> settings.rows).aboveFloor());
  }

  @Override
  public List<Target> targets() {
    String peer = csv ? CSV_LOOKUP : PaimonCache.ANY;
    return List.of(Target.lower(ownCost, peer, 2), Target.lower(Figure.WALL, peer, 2));
  }
}
