package io.weft.bench;

import java.util.List;
import java.util.Map;

/** A lookup by columns outside the primary key, with room for the table in memory. */
final class NonKeyLookup extends LookupWorkload {
  private static final int MATCHES = 4;

  NonKeyLookup(Settings settings) {
    super(settings, MATCHES, LakeTable.Layout.COMPACTED);
  }

  @Override
  String subject() {
    return "Non-key lookup of " + MATCHES + " rows a probe";
  }

  /** On such a join AUTO is FULL. */
  @Override
  public List<Contender> contenders() {
    return lineUp(Map.of(), mode -> mode.roomy(settings), PaimonCache.FULL, PaimonCache.MEMORY);
  }

  @Override
  public List<Target> targets() {
    return List.of(
        Target.lower(steadyCost, PaimonCache.MEMORY.side(), 4),
        Target.lower(totalCost, PaimonCache.MEMORY.side(), 4),
        Target.lower(steadyCost, PaimonCache.FULL.side(), 15),
        Target.lower(totalCost, PaimonCache.FULL.side(), 15));
  }
}
