package io.weft.lookup;

import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.runtime.state.OperatorStateHandle;

/**
 * The ways in which a lookup keeps unanswered facts in a savepoint. A change of options can put
 * another operator in its place, which Flink would give the state and never ask to read it.
 */
public enum InFlight {
  /** In Flink's asynchronous operator. */
  ASYNCHRONOUS("_async_wait_operator_state_", "an asynchronous lookup"),

  /** In a join that waits or aligns, and does not track changes. */
  HELD("held", "a join that waits and does not track changes");

  private final String state;
  private final String keeper;

  InFlight(String state, String keeper) {
    this.state = state;
    this.keeper = keeper;
  }

  /** The name of the operator state. Savepoints depend on it. */
  public String state() {
    return state;
  }

  /** Fails if the task was restored with facts that are kept in any way but its {@code own}. */
  public static void refuseOthers(RuntimeContext task, InFlight... own) throws IOException {
    for (OperatorStateHandle restored : FlinkInternals.restoredStateOf(task)) {
      for (InFlight way : values()) {
        var facts = restored.getStateNameToPartitionOffsets().get(way.state);
        if (facts != null && facts.getOffsets().length > 0 && !List.of(own).contains(way)) {
          throw new IOException(
              "Cannot restore a lookup: the savepoint holds unanswered rows of "
                  + way.keeper
                  + ", and this one would lose them. Restore it with the options that it had, and"
                  + " take a savepoint while no rows arrive or wait.");
        }
      }
    }
  }
}
