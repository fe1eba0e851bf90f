package io.weft.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonPropertyOrder;

/**
 * One stored line of the performance page.
 *
 * @param peer empty in a line of growth, which compares Weft with itself at a tenth of the rows
 * @param ratio the peer's figure over Weft's; in a line of growth, the larger run's over the
 *     smaller's. NaN if a figure was lost in noise.
 * @param target the least ratio; in a line of growth, the greatest
 * @param spread of Weft's wall time, then of the other's
 */
@JsonPropertyOrder({
  "row",
  "title",
  "figure",
  "contender",
  "ours",
  "peer",
  "theirs",
  "ratio",
  "target",
  "spread",
  "command",
  "hardware"
})
record Score(
    String row,
    String title,
    String figure,
    String contender,
    String ours,
    String peer,
    String theirs,
    double ratio,
    double target,
    String spread,
    String command,
    String hardware) {
  boolean ofGrowth() {
    return peer.isEmpty();
  }

  boolean met() {
    return ofGrowth() ? ratio <= target : ratio >= target;
  }

  /** The case, with what sets Weft's contender apart. */
  String label() {
    return contender.equals("weft") ? title : title + " (" + contender.replace("weft-", "") + ")";
  }

  static String times(double ratio) {
    return Double.isNaN(ratio)
        ? "-"
        : new BigDecimal(ratio).round(new MathContext(3)).stripTrailingZeros().toPlainString()
            + "x";
  }
}
