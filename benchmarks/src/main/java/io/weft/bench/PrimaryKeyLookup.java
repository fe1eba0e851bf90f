package io.weft.bench;

import java.util.List;
import java.util.Map;

/** A lookup by primary key, with room for the table in memory. */
final class PrimaryKeyLookup extends LookupWorkload {
  PrimaryKeyLookup(Settings settings) {
    super(settings, 1, LakeTable.Layout.COMPACTED);
  }

  @Override
  String subject() {
    return "Lookup";
  }

  @Override
  public List<Contender> contenders() {
    return lineUp(Map.of(), mode -> mode.roomy(settings), PaimonCache.values());
  }

  @Override
  public List<Target> targets() {
    if (settings.caches.stream().anyMatch(Variant.Cache::asksTheStore)) {
      // Only own cost allows for a share of the probes.
      return Variant.all(settings).stream()
          .map(variant -> Target.ratio(totalCost, PaimonCache.ANY).of(variant.name()))
          .toList();
    }
    return List.of(
        Target.lower(steadyCost, PaimonCache.ANY, 5),
        Target.lower(totalCost, PaimonCache.ANY, 5),
        Target.lower(Figure.WALL, PaimonCache.ANY, 2.5),
        Target.lower(Figure.FIRST_RESULT, PaimonCache.FULL.side(), 2));
  }
}
