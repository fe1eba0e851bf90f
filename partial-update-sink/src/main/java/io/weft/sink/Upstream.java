package io.weft.sink;

import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;

/**
 * What the steps before an insert tell about its rows. A filter that is not recognised leaves the
 * check for falling sequences on, so it can fail a job but cannot change a result.
 */
final class Upstream {
  /** How the planner describes a condition, a pushed-down filter, and an inner lookup or unnest. */
  private static final Pattern DROPS_ROWS =
      Pattern.compile(", (where=\\[|filter=\\[[^]]|joinType=\\[(InnerJoin|INNER)])");

  private Upstream() {}

  /**
   * Whether a {@code +U} may be older than the {@code -U} just before it through no fault of the
   * stream. A filter can drop the second half of one update and the first half of a late or
   * repeated one, which leaves two rows that look like a pair. An operator with keyed state
   * retracts what it last emitted, so behind one a fall is real.
   */
  static boolean mayMispair(DataStream<?> rows) {
    List<Transformation<?>> steps = rows.getTransformation().getTransitivePredecessors();
    return steps.stream().anyMatch(Upstream::dropsRows)
        && steps.stream().noneMatch(Upstream::isKeyed);
  }

  private static boolean dropsRows(Transformation<?> step) {
    String description = step.getDescription();
    return DROPS_ROWS.matcher(description == null ? step.getName() : description).find();
  }

  private static boolean isKeyed(Transformation<?> step) {
    return (step instanceof OneInputTransformation<?, ?> one && one.getStateKeySelector() != null)
        || (step instanceof TwoInputTransformation<?, ?, ?> two
            && two.getStateKeySelector1() != null);
  }
}
