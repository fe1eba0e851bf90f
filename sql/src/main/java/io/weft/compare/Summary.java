package io.weft.compare;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.functions.AggregateFunction;

/**
 * Counts the findings of all keys, and keeps the first few of each kind. Flink's generated code
 * calls it, so it is public.
 */
public final class Summary extends AggregateFunction<Summary.Totals, Summary.Totals> {
  private static final long serialVersionUID = 1L;

  private final int samples;

  /** By the kinds of {@link Pairing}. */
  public static final class Totals {
    public long keys;
    public Map<Integer, Long> counts = new HashMap<>();
    public Map<Integer, List<String>> samples = new HashMap<>();
  }

  public Summary(int samples) {
    this.samples = samples;
  }

  @Override
  public Totals createAccumulator() {
    return new Totals();
  }

  public void accumulate(Totals totals, Map<Integer, String> findings) {
    totals.keys++;
    findings.forEach((kind, sample) -> add(totals, kind, 1, List.of(sample)));
  }

  public void merge(Totals totals, Iterable<Totals> others) {
    for (Totals other : others) {
      totals.keys += other.keys;
      other.counts.forEach(
          (kind, count) -> add(totals, kind, count, other.samples.getOrDefault(kind, List.of())));
    }
  }

  private void add(Totals totals, int kind, long count, List<String> found) {
    totals.counts.merge(kind, count, Long::sum);
    List<String> kept = totals.samples.computeIfAbsent(kind, _ -> new ArrayList<>());
    kept.addAll(found);
    Collections.sort(kept);
    kept.subList(Math.min(samples, kept.size()), kept.size()).clear();
  }

  @Override
  public Totals getValue(Totals totals) {
    return totals;
  }
}
