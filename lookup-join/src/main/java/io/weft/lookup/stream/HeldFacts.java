package io.weft.lookup.stream;

import io.weft.lookup.InFlight;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.runtime.streamrecord.StreamElement;
import org.apache.flink.streaming.runtime.streamrecord.StreamElementSerializer;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * The facts that an operator holds, in its checkpoints. Those with an identity are in keyed state,
 * so that after a rescale they are where their later changes arrive.
 */
final class HeldFacts<F> {
  private final ListStateDescriptor<StreamElement> descriptor;
  private final ListState<StreamElement> state;
  private final @Nullable KeyedStateBackend<Object> keyed;

  /** The identities that have facts in keyed state. */
  private final Set<Object> written = new HashSet<>();

  HeldFacts(
      StateInitializationContext context,
      @Nullable KeyedStateBackend<Object> keyed,
      TypeSerializer<F> facts)
      throws Exception {
    this.descriptor =
        new ListStateDescriptor<>(InFlight.HELD.state(), new StreamElementSerializer<>(facts));
    this.keyed = keyed;
    this.state =
        keyed == null
            ? context.getOperatorStateStore().getListState(descriptor)
            : context.getKeyedStateStore().getListState(descriptor);
  }

  /** The facts of the checkpoint that the job starts from, each identity's in order. */
  List<StreamRecord<F>> restored() throws Exception {
    List<StreamRecord<F>> facts = new ArrayList<>();
    if (keyed == null) {
      state.get().forEach(fact -> facts.add(fact.asRecord()));
    } else {
      keyed.applyToAllKeys(
          VoidNamespace.INSTANCE,
          VoidNamespaceSerializer.INSTANCE,
          descriptor,
          (identity, own) -> {
            written.add(identity);
            own.get().forEach(fact -> facts.add(fact.asRecord()));
          });
    }
    return facts;
  }

  /** Replaces what is stored. Without identities, the map's keys mean nothing. */
  <T> void store(Map<Object, Queue<T>> facts, Function<T, StreamElement> record) throws Exception {
    if (keyed == null) {
      List<StreamElement> all = new ArrayList<>(facts.size());
      facts.values().forEach(line -> line.forEach(fact -> all.add(record.apply(fact))));
      state.update(all);
      return;
    }
    written.addAll(facts.keySet());
    for (Object identity : written) {
      keyed.setCurrentKey(identity);
      Queue<T> line = facts.get(identity);
      // Copies: state on the heap is written out while the task goes on to join and change the
      // facts.
      state.update(
          line == null
              ? List.of()
              : line.stream().map(record).map(descriptor.getElementSerializer()::copy).toList());
    }
    written.retainAll(facts.keySet());
  }
}
