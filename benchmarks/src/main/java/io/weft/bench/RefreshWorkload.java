package io.weft.bench;

import io.weft.bench.PacedProbes.Phase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Probes at a steady pace while a commit changes a tenth of the rows, and then while an overwrite
 * changes all. The files of both are written beforehand, so a run only commits them.
 */
@SuppressWarnings("NullAway.Init") // Filled by prepare.
final class RefreshWorkload implements Workload {
  private static final int CHANGED_ONE_IN = 10;

  private static final Delays QUIET = new Delays("quiet");
  private static final Delays COMMIT = new Delays("commit");
  private static final Delays OVERWRITE = new Delays("overwrite");

  private final Settings settings;
  private final Dimension dimension;
  private int[] probes;
  private LakeTable original;
  private LakeTable.Staged upsert;
  private LakeTable.Staged overwrite;

  RefreshWorkload(Settings settings) {
    settings.requireOneSubtask("refresh");
    this.settings = settings;
    dimension = new Dimension(settings, 1);
  }

  @Override
  public String title() {
    return String.format(
        Locale.ROOT,
        "Lookup during a commit of %d %% of the rows and an overwrite: %s, %,d probes a second",
        100 / CHANGED_ONE_IN,
        dimension,
        PacedProbes.PER_SECOND);
  }

  @Override
  public List<Contender> contenders() {
    String interval = settings.window / 3 + " ms";
    List<Contender> contenders = new ArrayList<>();
    contenders.add(
        new Contender(
            "weft",
            Contender.WEFT,
            arena -> trial(arena, "weft-paimon", Map.of("weft.refresh-interval", interval))));
    for (PaimonCache mode : List.of(PaimonCache.FULL, PaimonCache.MEMORY)) {
      for (boolean async : new boolean[] {false, true}) {
        Map<String, String> options = mode.roomy(settings);
        options.put("lookup.refresh.async", String.valueOf(async));
        options.put("lookup.continuous.discovery-interval", interval);
        contenders.add(
            new Contender(
                mode.contender() + (async ? "-async" : ""),
                mode.side(),
                arena -> trial(arena, "paimon", options)));
      }
    }
    return contenders;
  }

  @Override
  public void prepare(Arena arena) {
    probes = Probes.draw(settings, dimension.keys());
    original =
        dimension.store(arena, arena.directory().resolve("warehouse"), LakeTable.Layout.COMPACTED);
    int changed = (dimension.rows() - 1) / CHANGED_ONE_IN + 1;
    upsert = original.stage(false, changed, i -> dimension.row(i * CHANGED_ONE_IN, 1));
    overwrite = original.stage(true, dimension.rows(), i -> dimension.row(i, 2));
  }

  private Trial trial(Arena arena, String catalog, Map<String, String> options) {
    LakeTable table = original.copy(arena);
    Duration window = Duration.ofMillis(settings.window).dividedBy(arena.isWarmup() ? 3 : 1);
    Duration brief = window.dividedBy(3);
    PacedProbes paced =
        new PacedProbes(
            settings,
            dimension,
            probes,
            arena::note,
            List.of(
                new Phase(new Delays("start"), brief, () -> {}, key -> 0),
                new Phase(QUIET, brief, () -> {}, key -> 0),
                new Phase(
                    COMMIT,
                    window,
                    () -> table.commit(upsert),
                    key -> key % CHANGED_ONE_IN == 0 ? 1 : 0),
                new Phase(OVERWRITE, window, () -> table.commit(overwrite), key -> 2)));
    arena.source(
        "probes",
        Field.concat(List.of(dimension.key(), PacedProbes.CARRIED)),
        (subtask, parallelism) -> paced);
    arena.sink(
        "joined", Field.concat(List.of(dimension.joined(), PacedProbes.CARRIED)), () -> paced);
    return new Trial(
        dimension.join("", table.open(arena, catalog, options), PacedProbes.CARRIED),
        Plan.with("LookupJoin"),
        dimension.checksum(probes, paced.closingProbes(), false, 2),
        paced::closingAnswers);
  }

  @Override
  public List<Figure> figures() {
    return Stream.of(QUIET, COMMIT, OVERWRITE).flatMap(Delays::figures).toList();
  }

  @Override
  public List<Target> targets() {
    return Stream.of(COMMIT, OVERWRITE)
        .flatMap(Delays::figures)
        .map(figure -> Target.ratio(figure, PaimonCache.ANY))
        .toList();
  }
}
