package io.weft.api;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.weft.lookup.LookupSpec;
import io.weft.lookup.ShardPartitioner;
import io.weft.lookup.cache.CacheMode;
import io.weft.lookup.stream.AsyncJoin;
import io.weft.lookup.stream.Changes;
import io.weft.lookup.stream.Decoder;
import io.weft.lookup.stream.FactKey;
import io.weft.lookup.stream.Joiner;
import io.weft.lookup.stream.ObjectDecoder;
import io.weft.lookup.stream.PatientJoin;
import io.weft.lookup.stream.Probes;
import io.weft.lookup.stream.RowDataDecoder;
import io.weft.lookup.stream.SyncJoin;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.datastream.AsyncDataStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * A join of a stream with a {@link LookupTable}, being built. Instances are immutable.
 *
 * @param <F> the stream's records, called facts
 * @param <D> the form in which the table's rows are handed over
 */
public final class LookupJoin<F, D> {
  private final LookupTable table;
  private final DataStream<F> facts;
  private final List<String> columns;
  private final Decoder<D> decoder;

  // Set only on a fresh copy.
  private final List<FactKey<F>> keys = new ArrayList<>();
  private boolean left;
  private boolean shuffled;
  private @Nullable Async async;
  private @Nullable Duration idleAfter;
  private @Nullable Tracking<F, ?> tracking;
  private @Nullable Duration retention;

  private record Tracking<F, K>(
      KeySelector<F, K> identity, TypeInformation<K> type, KeySelector<F, RowKind> kind) {
    DataStream<F> keyBy(DataStream<F> facts) {
      return facts.keyBy(identity, type);
    }
  }

  private record Async(int capacity, Duration timeout, boolean ordered) {}

  LookupJoin(LookupTable table, DataStream<F> facts, List<String> columns, Decoder<D> decoder) {
    this.table = table;
    this.facts = facts;
    this.columns = columns;
    this.decoder = decoder;
  }

  /**
   * Matches rows whose column equals the fact's key. Call it once for each column of the key. A
   * null matches nothing.
   */
  public <K> LookupJoin<F, D> on(String column, KeySelector<F, K> key) {
    return on(column, key, TypeExtractor.getKeySelectorTypes(key, facts.getType()).getTypeClass());
  }

  LookupJoin<F, D> on(String column, KeySelector<F, ?> key, Class<?> keyClass) {
    LookupJoin<F, D> next = copy(columns, decoder);
    next.keys.add(
        new FactKey<>(table.key(column), facts.getExecutionEnvironment().clean(key), keyClass));
    return next;
  }

  /**
   * Hands rows over as records or POJOs, and caches only the columns that they have fields for. A
   * field takes the selected column of its name, or else the one that differs only in case and
   * underscores.
   */
  public <T> LookupJoin<F, T> as(Class<T> type) {
    ObjectDecoder<T> objects = new ObjectDecoder<>(type, table.selected());
    return copy(objects.columns(), objects);
  }

  /** Hands rows over in Flink's binary format, which is the cheapest. */
  public LookupJoin<F, RowData> asRowData() {
    return copy(table.selected().getFieldNames(), new RowDataDecoder(table.selected()));
  }

  /** Also joins a fact that has no match, once, with null. */
  public LookupJoin<F, D> left() {
    LookupJoin<F, D> next = copy(columns, decoder);
    next.left = true;
    return next;
  }

  /** Deals the facts to subtasks by key, so that each holds only its share of the table. */
  public LookupJoin<F, D> shuffle() {
    LookupJoin<F, D> next = copy(columns, decoder);
    next.shuffled = true;
    return next;
  }

  /**
   * Goes on with later facts while the store is asked, and emits results in the order of the facts.
   *
   * @param capacity how many facts a subtask has in flight at most
   * @param timeout a fact that waits longer fails the job
   */
  public LookupJoin<F, D> async(int capacity, Duration timeout) {
    return with(new Async(capacity, timeout, true));
  }

  /** Like {@link #async}, but results may overtake each other between two watermarks. */
  public LookupJoin<F, D> asyncUnordered(int capacity, Duration timeout) {
    return with(new Async(capacity, timeout, false));
  }

  /**
   * Joins a fact only once the cache has caught up with its timestamp: with the table's watermark
   * where its commits have one, and else with their time. Facts may overtake each other between two
   * watermarks.
   *
   * @param idleAfter a table that has not advanced for this long holds no fact back
   */
  public LookupJoin<F, D> aligned(Duration idleAfter) {
    LookupJoin<F, D> next = copy(columns, decoder);
    next.idleAfter = positive(idleAfter);
    return next;
  }

  /**
   * Takes the facts for a changelog with before-images. A retraction is then joined with the rows
   * that its insert was, which are kept in keyed state, and the changes to one fact keep their
   * order.
   *
   * @param identity tells a fact from all others, and is the same in each of its changes
   */
  public <K> LookupJoin<F, D> changes(KeySelector<F, K> identity, KeySelector<F, RowKind> kind) {
    return changes(identity, TypeExtractor.getKeySelectorTypes(identity, facts.getType()), kind);
  }

  <K> LookupJoin<F, D> changes(
      KeySelector<F, K> identity, TypeInformation<K> type, KeySelector<F, RowKind> kind) {
    StreamExecutionEnvironment env = facts.getExecutionEnvironment();
    LookupJoin<F, D> next = copy(columns, decoder);
    next.tracking = new Tracking<>(env.clean(identity), type, env.clean(kind));
    return next;
  }

  /**
   * Under {@link #changes}, forgets a fact's rows this long after its last change. A later
   * retraction is looked up again.
   */
  public LookupJoin<F, D> retention(Duration time) {
    LookupJoin<F, D> next = copy(columns, decoder);
    next.retention = positive(time);
    return next;
  }

  private Duration positive(Duration time) {
    if (time.toMillis() < 1) {
      throw refusal("with a time of " + time, "Give at least 1 ms");
    }
    return time;
  }

  private ValidationException refusal(String how, String remedy) {
    return new ValidationException("Cannot join " + table.name() + " " + how + ". " + remedy + ".");
  }

  /**
   * Adds the join to the job.
   *
   * @param function is called on the task's thread for each match, with a row that it may keep or
   *     change. Its result has the fact's timestamp. Where Flink cannot infer the result's type,
   *     call {@code returns} on the stream.
   */
  public <O> SingleOutputStreamOperator<O> apply(JoinFunction<F, D, O> function) {
    return apply(
        function,
        TypeExtractor.getJoinReturnTypes(
            function, facts.getType(), null, "the join with " + table.name(), true));
  }

  <O> SingleOutputStreamOperator<O> apply(JoinFunction<F, D, O> function, TypeInformation<O> type) {
    if (keys.isEmpty()) {
      throw refusal("without a key", "Call on(column, selector)");
    }
    LookupSpec spec = table.plan(columns, keys.stream().map(FactKey::column).toList(), shuffled);

    Joiner<F, D, O> joiner =
        new Joiner<>(
            spec,
            new Probes<>(keys),
            decoder,
            facts.getExecutionEnvironment().clean(function),
            left);
    DataStream<F> input = facts;
    if (shuffled) {
      Partitioner<RowData> shards = new ShardPartitioner(spec)::partition;
      input = facts.partitionCustom(shards, new Probes<>(keys));
    }
    boolean patient =
        spec.waiting() != null
            || idleAfter != null
            || tracking != null
            || (async == null && spec.cache().policy().timing().latest());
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
    return (patient ? joinPatiently(input, joiner, type) : join(input, joiner, type))
        .name("Lookup " + table.name());
  }

  private <O> SingleOutputStreamOperator<O> joinPatiently(
      DataStream<F> input, Joiner<F, D, O> joiner, TypeInformation<O> type) {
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
    if (facts.getExecutionEnvironment().getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
        == RuntimeExecutionMode.BATCH) {
      throw refusal("with changes in batch mode", "Run the job in streaming mode");
    }
    Changes<F> changes = new Changes<>(tracking.identity, tracking.kind, retention);
    return tracking
        .keyBy(input)
        .transform("Lookup", type, new PatientJoin.Factory<>(joiner, changes, idleAfter));
  }

  private <O> SingleOutputStreamOperator<O> join(
      DataStream<F> input, Joiner<F, D, O> joiner, TypeInformation<O> type) {
    if (async == null) {
      return input.transform("Lookup", type, new SyncJoin<>(joiner, input.getType()));
    }
    AsyncJoin<F, O> function = new AsyncJoin<>(table.name(), joiner);
    long millis = async.timeout.toMillis();
    return (async.ordered
            ? AsyncDataStream.orderedWait(input, function, millis, MILLISECONDS, async.capacity)
            : AsyncDataStream.unorderedWait(input, function, millis, MILLISECONDS, async.capacity))
        .returns(type);
  }

  private LookupJoin<F, D> with(Async settings) {
    if (settings.capacity < 1 || settings.timeout.toMillis() < 1) {
      throw new ValidationException(
          String.format(
              "Cannot join %s with capacity %s and timeout %s. Give at least 1 and 1 ms.",
              table.name(), settings.capacity, settings.timeout));
    }
    LookupJoin<F, D> next = copy(columns, decoder);
    next.async = settings;
    return next;
  }

  private <T> LookupJoin<F, T> copy(List<String> newColumns, Decoder<T> newDecoder) {
    LookupJoin<F, T> next = new LookupJoin<>(table, facts, newColumns, newDecoder);
    next.keys.addAll(keys);
    next.left = left;
    next.shuffled = shuffled;
    next.async = async;
    next.idleAfter = idleAfter;
    next.tracking = tracking;
    next.retention = retention;
    return next;
  }
}
