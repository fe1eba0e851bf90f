package io.weft.lookup.stream;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.base.array.IntPrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.junit.jupiter.api.Test;

/** It is in this module for Flink's operator harness. */
class HeldFactsTest {
  /** Flink writes state on the heap into a checkpoint while the task goes on. */
  @Test
  void keyedStateSharesNothingWithAFactThatIsJoinedAfterwards() throws Exception {
    Holder holder = new Holder();
    try (var harness =
        new KeyedOneInputStreamOperatorTestHarness<>(holder, (int[] fact) -> 1, Types.INT)) {
      harness.open();
      StreamRecord<int[]> fact = new StreamRecord<>(new int[] {7});
      harness.processElement(fact);

      fact.getValue()[0] = 8;
      fact.replace(new int[] {9});

      assertThat(holder.held.restored()).map(kept -> kept.getValue()[0]).containsExactly(7);
    }
  }

  private static final class Holder extends AbstractStreamOperator<Void>
      implements OneInputStreamOperator<int[], Void> {
    private static final long serialVersionUID = 1L;

    private transient HeldFacts<int[]> held;

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
      held = new HeldFacts<>(context, getKeyedStateBackend(), IntPrimitiveArraySerializer.INSTANCE);
    }

    @Override
    public void processElement(StreamRecord<int[]> fact) throws Exception {
      held.store(Map.of(1, new ArrayDeque<>(List.of(fact))), each -> each);
    }
  }
}
