package io.weft.bench;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A waiting lookup in SQL, where some facts wait in vain, under settings of Flink's async join. */
final class PermanentMisses extends WaitingWorkload {
  private static final String DEFAULTS = "Flink's defaults";
  private static final int CAPACITY = 100_000;

  PermanentMisses(Settings settings) {
    super("misses", settings);
  }

  @Override
  public String title() {
    return String.format(
        Locale.ROOT,
        "SQL lookup in which %d %% of the facts wait %,d ms in vain: %s",
        settings.misses,
        settings.delay,
        dimension);
  }

  @Override
  public List<Contender> contenders() {
    return List.of(
        new Contender("no-hint", DEFAULTS, arena -> weft(arena, Map.of())),
        new Contender("capacity", Contender.WEFT, arena -> weft(arena, async(CAPACITY, true))),
        new Contender(
            "capacity-unordered", Contender.WEFT, arena -> weft(arena, async(CAPACITY, false))));
  }

  private Trial weft(Arena arena, Map<String, String> hint) {
    String from =
        table.open(arena, "weft-paimon", Map.of("weft.wait-for-match", text(delay(arena))));
    return trial(
        arena,
        probes,
        facts -> sql(arena, facts, from, hint),
        end -> {},
        key -> dimension.answer(key, key, 0).get(0));
  }

  @Override
  public List<Target> targets() {
    return List.of(Target.ratio(SteadyFacts.PER_FACT, DEFAULTS));
  }
}
