package io.weft.api;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.weft.lookup.LookupSpec;
import io.weft.lookup.ShardPartitioner;
import io.weft.lookup.stream.AsyncJoin;
import io.weft.lookup.stream.Decoder;
import io.weft.lookup.stream.FactKey;
import io.weft.lookup.stream.Joiner;
import io.weft.lookup.stream.ObjectDecoder;
import io.weft.lookup.stream.Probes;
import io.weft.lookup.stream.RowDataDecoder;
import io.weft.lookup.stream.SyncJoin;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.streaming.api.datastream.AsyncDataStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.RowData;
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
    Class<K> keyClass = TypeExtractor.getKeySelectorTypes(key, facts.getType()).getTypeClass();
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
   * Adds the join to the job.
   *
   * @param function is called on the task's thread for each match, with a row that it may keep or
   *     change. Its result has the fact's timestamp. Where Flink cannot infer the result's type,
   *     call {@code returns} on the stream.
   */
  public <O> SingleOutputStreamOperator<O> apply(JoinFunction<F, D, O> function) {
    if (keys.isEmpty()) {
      throw new ValidationException(
          "Cannot join " + table.name() + " without a key. Call on(column, selector).");
    }
    LookupSpec spec = table.plan(columns, keys.stream().map(FactKey::column).toList(), shuffled);
    TypeInformation<O> type =
        TypeExtractor.getJoinReturnTypes(
            function, facts.getType(), null, "the join with " + table.name(), true);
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
    return join(input, joiner, type).name("Lookup " + table.name());
  }

  private <O> SingleOutputStreamOperator<O> join(
      DataStream<F> input, Joiner<F, D, O> joiner, TypeInformation<O> type) {
    if (async == null) {
      return input.flatMap(new SyncJoin<>(joiner), type);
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
    return next;
  }
}
