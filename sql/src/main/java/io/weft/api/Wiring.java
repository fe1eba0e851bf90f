package io.weft.api;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.weft.lookup.LookupSpec;
import io.weft.lookup.ShardPartitioner;
import io.weft.lookup.cache.CacheMode;
import io.weft.lookup.stream.AsyncJoin;
import io.weft.lookup.stream.Changes;
import io.weft.lookup.stream.Joiner;
import io.weft.lookup.stream.PatientJoin;
import io.weft.lookup.stream.Probes;
import io.weft.lookup.stream.SyncJoin;
import java.time.Duration;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.datastream.AsyncDataStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** How a {@link LookupJoin}'s facts reach their lookups, and which operator that takes. */
final class Wiring<F> {
  private final String table;

  // Set only on a fresh copy.
  boolean shuffled;
  @Nullable Async async;
  @Nullable Duration idleAfter;
  @Nullable Tracking<F, ?> tracking;
  @Nullable Duration retention;

  record Tracking<F, K>(
      KeySelector<F, K> identity, TypeInformation<K> type, KeySelector<F, RowKind> kind) {
    DataStream<F> keyBy(DataStream<F> facts) {
      return facts.keyBy(identity, type);
    }
  }

  record Async(int capacity, Duration timeout, boolean ordered) {}

  Wiring(String table) {
    this.table = table;
  }

  Wiring<F> copy() {
    Wiring<F> next = new Wiring<>(table);
    next.shuffled = shuffled;
    next.async = async;
    next.idleAfter = idleAfter;
    next.tracking = tracking;
    next.retention = retention;
    return next;
  }

  ValidationException refusal(String how, String remedy) {
    return new ValidationException("Cannot join " + table + " " + how + ". " + remedy + ".");
  }

  /** Adds the operator behind the facts, or refuses settings that do not go together. */
  <O> SingleOutputStreamOperator<O> add(
      DataStream<F> facts,
      LookupSpec spec,
      Probes<F> probes,
      Joiner<F, ?, O> joiner,
      TypeInformation<O> type) {
    if (idleAfter != null
        && spec.cache().policy().mode() == CacheMode.PARTIAL
        && !spec.cache().feed().followsChanges()) {
      throw refusal(
          "aligned, as a partial cache with no change feed has no commits to align with",
          "Follow the log, or use another 'weft.cache'");
    }
    if (retention != null && tracking == null) {
      throw refusal("with a retention, as it keeps no state", "Call changes(identity, kind)");
    }
    DataStream<F> input = facts;
    if (shuffled) {
      Partitioner<RowData> shards = new ShardPartitioner(spec)::partition;
      input = facts.partitionCustom(shards, probes);
    }
    boolean patient =
        spec.waiting() != null
            || idleAfter != null
            || tracking != null
            || (async == null && spec.cache().policy().timing().latest());
    return (patient ? joinPatiently(input, joiner, type) : join(input, joiner, type))
        .name("Lookup " + table);
  }

  private <O> SingleOutputStreamOperator<O> joinPatiently(
      DataStream<F> input, Joiner<F, ?, O> joiner, TypeInformation<O> type) {
    if (async != null) {
      throw refusal(
          "with async, as a join that waits, aligns or tracks changes overlaps its lookups by itself",
          "Leave the call out");
    }
    if (tracking == null) {
      return input.transform("Lookup", type, new PatientJoin.Factory<>(joiner, null, idleAfter));
    }
    if (shuffled) {
      throw refusal(
          "with both shuffle and changes, which deals facts out by their identity",
          "Leave shuffle out");
    }
    if (input.getExecutionEnvironment().getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
        == RuntimeExecutionMode.BATCH) {
      throw refusal("with changes in batch mode", "Run the job in streaming mode");
    }
    Changes<F> changes = new Changes<>(tracking.identity, tracking.kind, retention);
    return tracking
        .keyBy(input)
        .transform("Lookup", type, new PatientJoin.Factory<>(joiner, changes, idleAfter));
  }

  private <O> SingleOutputStreamOperator<O> join(
      DataStream<F> input, Joiner<F, ?, O> joiner, TypeInformation<O> type) {
    if (async == null) {
      return input.transform("Lookup", type, new SyncJoin<>(joiner, input.getType()));
    }
    AsyncJoin<F, O> function = new AsyncJoin<>(table, joiner);
    long millis = async.timeout.toMillis();
    return (async.ordered
            ? AsyncDataStream.orderedWait(input, function, millis, MILLISECONDS, async.capacity)
            : AsyncDataStream.unorderedWait(input, function, millis, MILLISECONDS, async.capacity))
        .returns(type);
  }
}
