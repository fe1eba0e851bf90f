package io.weft.bench;

import io.weft.cli.local.Feed;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/**
 * A stream of probes, left-joined to a Paimon table that does not change. Subclasses choose the
 * contenders and the targets.
 */
@SuppressWarnings("NullAway.Init") // Filled by prepare.
abstract class LookupWorkload implements Workload {

  private static final String SHUFFLE = "/*+ LOOKUP('table' = 'r', 'shuffle' = 'true') */";

  /** A warm-up loads the whole table, but sends only one in so many of the probes. */
  static final int WARMUP_DIVISOR = 5;

  /** With no cache every probe reads files, so Weft gets only one in so many. */
  private static final int UNCACHED_DIVISOR = 200;

  /** The workload's probes for each that a run sent. */
  private static final Figure SHARE =
      Figure.reading("one probe in", share -> String.valueOf(Math.round(share)));

  final Settings settings;
  final Dimension dimension;
  final int lookups;
  final Figure steadyCost;
  final Figure totalCost;

  private final LakeTable.Layout layout;
  private final Map<Question, Checksum> answers = new HashMap<>();
  private LakeTable table;
  private int[] probes;

  LookupWorkload(Settings settings, int matches, LakeTable.Layout layout) {
    this.settings = settings;
    this.layout = layout;
    dimension = new Dimension(settings, matches);
    lookups = Probes.count(settings, dimension.keys());
    steadyCost =
        Figure.ownCost(
            "own cost, steady", sample -> sample.steadySeconds() * sample.reading(SHARE), lookups);
    totalCost =
        Figure.ownCost(
            "own cost with load",
            sample -> sample.wallSeconds() + sample.steadySeconds() * (sample.reading(SHARE) - 1),
            lookups);
  }

  /** What sets this variation apart. */
  abstract String subject();

  @Override
  public String title() {
    return String.format(
        Locale.ROOT,
        "%s: %s, %,d %s probes, %d %% misses",
        subject(),
        dimension,
        lookups,
        settings.probes.name().toLowerCase(Locale.ROOT),
        settings.misses);
  }

  @Override
  public void prepare(Arena arena) {
    probes = Probes.draw(settings, dimension.keys());
    table = dimension.store(arena, layout);
  }

  @Override
  public List<Figure> figures() {
    ToDoubleFunction<Sample> sent = sample -> lookups / sample.reading(SHARE);
    return List.of(
        SHARE,
        steadyCost,
        totalCost,
        Figure.allocation(Figure.ALLOCATED_LATER, sent).aboveFloor(),
        Figure.allocation(Figure.ALLOCATED, sent).aboveFloor());
  }

  @Override
  public Set<Api> apis() {
    return Set.of(Api.values());
  }

  @Override
  public boolean hasCacheModes() {
    return true;
  }

  /** The floor, Weft, and each of Paimon's {@code modes} with the options of {@code tuning}. */
  List<Contender> lineUp(
      Map<String, String> weftOptions,
      Function<PaimonCache, Map<String, String>> tuning,
      PaimonCache... modes) {
    List<Contender> contenders = new ArrayList<>();
    contenders.addAll(
        Variant.floors(settings, (arena, api) -> job(arena, 1, true).floor(api, probes)));
    contenders.addAll(
        Variant.contenders(settings, (arena, variant) -> weft(arena, variant, weftOptions)));
    // Paimon shuffles only by its bucket key.
    boolean shuffles = settings.parallelism > 1 && dimension.keys() == dimension.rows();
    for (String hint : shuffles ? List.of("", SHUFFLE) : List.of("")) {
      Plan plan = hint.isEmpty() ? Plan.with("LookupJoin") : Plan.with("LookupJoin", "shuffle");
      for (PaimonCache mode : modes) {
        contenders.add(
            new Contender(
                mode.contender() + (hint.isEmpty() ? "" : "-shuffle"),
                mode.side(),
                arena ->
                    job(arena, 1, false)
                        .sql(hint, table.open(arena, "paimon", tuning.apply(mode)), plan)));
      }
    }
    return contenders;
  }

  /** Weft's defaults, in SQL. */
  Trial weft(Arena arena) {
    return weft(arena, new Variant("weft", Api.SQL, null), Map.of());
  }

  private Trial weft(Arena arena, Variant variant, Map<String, String> given) {
    Map<String, String> options = new HashMap<>(given);
    Variant.Cache cache = variant.cache();
    if (cache != null) {
      options.put("weft.cache", cache.option());
    }
    ProbeJob job = job(arena, cache == Variant.Cache.NONE ? UNCACHED_DIVISOR : 1, false);
    return switch (variant.api()) {
      case SQL -> job.sql("", table.open(arena, "weft-paimon", options), Plan.with("LookupJoin"));
      case FUNCTION -> job.function(table.lookUp(arena, arena.session().tables(), options));
      case STREAM ->
          job.stream(
              table.lookUp(arena, arena.session().tables(), options),
              cache == Variant.Cache.NONE ? ProbeJob.CAPACITY : 0);
    };
  }

  /** The source of the probes, which a variation may wrap. */
  Feed feed(Arena arena, int sent) {
    Rows keys = new Rows(settings, List.of());
    return Rows.dealt(sent, i -> keys.key(probes[i]));
  }

  private ProbeJob job(Arena arena, int divisor, boolean constant) {
    int sent = Math.max(1, lookups / divisor / (arena.isWarmup() ? WARMUP_DIVISOR : 1));
    arena.note(SHARE, (double) lookups / sent);
    Checksum expected =
        answers.computeIfAbsent(
            new Question(sent, constant),
            asked -> dimension.checksum(probes, asked.probes(), asked.constant(), 0));
    return new ProbeJob(arena, dimension, feed(arena, sent), expected);
  }

  private record Question(int probes, boolean constant) {}
}
