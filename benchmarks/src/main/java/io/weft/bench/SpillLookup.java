package io.weft.bench;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** A lookup by primary key in a table of ten times the memory that any contender may use. */
final class SpillLookup extends LookupWorkload {
  private static final int TIMES = 10;

  /** The least that {@code weft.cache.memory} takes. */
  private static final long LEAST_BUDGET = 4 << 20;

  private final int rowBytes;
  private final long tableBytes;
  private final long budget;

  SpillLookup(Settings settings) {
    super(settings, 1, LakeTable.Layout.COMPACTED);
    rowBytes = dimension.rowBytes();
    tableBytes = (long) rowBytes * dimension.rows();
    budget = Math.max(LEAST_BUDGET, tableBytes / TIMES);
  }

  @Override
  String subject() {
    return String.format(
        Locale.ROOT, "Lookup of %.1f MB in %.1f MB of memory", tableBytes / 1e6, budget / 1e6);
  }

  /** MEMORY cannot keep to a budget. Paimon's subtasks share nothing, so they divide it. */
  @Override
  public List<Contender> contenders() {
    return lineUp(
        Map.of("weft.cache.memory", budget + " b"),
        mode -> mode.within(settings, budget / settings.parallelism, rowBytes),
        PaimonCache.AUTO,
        PaimonCache.FULL);
  }

  @Override
  public List<Figure> figures() {
    return Stream.concat(super.figures().stream(), Stream.of(Figure.MAPPED)).toList();
  }

  @Override
  public List<Target> targets() {
    Target wall = Target.ratio(Figure.WALL, PaimonCache.ANY);
    Target steady = Target.ratio(steadyCost, PaimonCache.ANY);
    if (tableBytes < TIMES * budget) {
      String remedy =
          String.format(
              Locale.ROOT,
              "No verdict: a table of %dx the least budget takes --rows %d",
              TIMES,
              TIMES * budget / rowBytes + 1);
      return List.of(Target.ratio(totalCost, PaimonCache.ANY), steady, wall, results -> remedy);
    }
    int times = settings.probes == Probes.Distribution.ZIPF ? 10 : 4;
    return List.of(Target.lower(totalCost, PaimonCache.ANY, times), steady, wall);
  }
}
