package io.weft.bench;

import io.weft.cli.local.Feed;
import io.weft.cli.local.Finder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;

/**
 * A stream of probes, left-joined to a Paimon table that does not change. Subclasses choose the
 * contenders and the targets.
 */
@SuppressWarnings("NullAway.Init") // Filled by prepare.
abstract class LookupWorkload implements Workload {
  static final Figure LOAD = Figure.seconds("load", Sample::loadSeconds);

  private static final String SHUFFLE = "/*+ LOOKUP('table' = 'r', 'shuffle' = 'true') */";

  /** A warm-up loads the whole table, but sends only one in so many of the probes. */
  private static final int WARMUP_DIVISOR = 5;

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
    steadyCost = Figure.ownCost("own cost, steady", Sample::steadySeconds, lookups);
    totalCost = Figure.ownCost("own cost with load", Sample::wallSeconds, lookups);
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
    return List.of(LOAD, steadyCost, totalCost);
  }

  /** The floor, Weft, and each of Paimon's {@code modes} with the options of {@code tuning}. */
  List<Contender> lineUp(
      Map<String, String> weftOptions,
      Function<PaimonCache, Map<String, String>> tuning,
      PaimonCache... modes) {
    List<Contender> contenders = new ArrayList<>();
    contenders.add(new Contender("floor", Contender.FLOOR, this::floor));
    contenders.add(new Contender("weft", Contender.WEFT, arena -> weft(arena, weftOptions)));
    // Paimon shuffles only by its bucket key.
    boolean shuffles = settings.parallelism > 1 && dimension.keys() == dimension.rows();
    for (String hint : shuffles ? List.of("", SHUFFLE) : List.of("")) {
      for (PaimonCache mode : modes) {
        contenders.add(
            new Contender(
                mode.contender() + (hint.isEmpty() ? "" : "-shuffle"),
                mode.side(),
                arena ->
                    join(arena, hint, table.open(arena, "paimon", tuning.apply(mode)), false)));
      }
    }
    return contenders;
  }

  Trial weft(Arena arena, Map<String, String> options) {
    return join(arena, "", table.open(arena, "weft-paimon", options), false);
  }

  /** The source of the probes, which a variation may wrap. */
  Feed feed(Arena arena) {
    Rows keys = new Rows(settings, List.of());
    return Rows.dealt(sent(arena), i -> keys.key(probes[i]));
  }

  private int sent(Arena arena) {
    return arena.isWarmup() ? Math.max(1, lookups / WARMUP_DIVISOR) : lookups;
  }

  /** Answers with constant rows. It follows the probes to miss where they do, without a search. */
  private Trial floor(Arena arena) {
    Collection<RowData> constant = dimension.answer(0, 0, 0);
    int keys = dimension.keys();
    Finder finder =
        (subtask, parallelism) -> {
          int[] calls = {0};
          return ignored ->
              probes[subtask + parallelism * calls[0]++] < keys ? constant : List.of();
        };
    arena.lookup("dimension", dimension.joined(), finder);
    return join(arena, "", "dimension", true);
  }

  private Trial join(Arena arena, String hint, String from, boolean constant) {
    arena.source("probes", dimension.key(), feed(arena));
    Tally tally = arena.tally("joined", dimension.joined());
    Plan plan = hint.isEmpty() ? Plan.with("LookupJoin") : Plan.with("LookupJoin", "shuffle");
    Checksum expected =
        answers.computeIfAbsent(
            new Question(sent(arena), constant),
            asked -> dimension.checksum(probes, asked.probes(), asked.constant(), 0));
    return new Trial(dimension.join(hint, from, List.of()), plan, expected, () -> tally);
  }

  private record Question(int probes, boolean constant) {}
}
