package io.weft.api;

import io.weft.core.option.OptionValues;
import io.weft.lookup.LookupSpec;
import io.weft.lookup.stream.Decoder;
import io.weft.lookup.stream.FactKey;
import io.weft.lookup.stream.Joiner;
import io.weft.lookup.stream.ObjectDecoder;
import io.weft.lookup.stream.Probes;
import io.weft.lookup.stream.RowDataDecoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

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
  private Wiring<F> wiring;

  LookupJoin(LookupTable table, DataStream<F> facts, List<String> columns, Decoder<D> decoder) {
    this.table = table;
    this.facts = facts;
    this.columns = columns;
    this.decoder = decoder;
    this.wiring = new Wiring<>(table.name());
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
    return wired(next -> next.shuffled = true);
  }

  /**
   * Goes on with later facts while the store is asked, and emits results in the order of the facts.
   *
   * @param capacity how many facts a subtask has in flight at most
   * @param timeout a fact that waits longer fails the job
   */
  public LookupJoin<F, D> async(int capacity, Duration timeout) {
    return async(capacity, timeout, true);
  }

  /** Like {@link #async}, but results may overtake each other between two watermarks. */
  public LookupJoin<F, D> asyncUnordered(int capacity, Duration timeout) {
    return async(capacity, timeout, false);
  }

  private LookupJoin<F, D> async(int capacity, Duration timeout, boolean ordered) {
    if (capacity < 1) {
      throw wiring.refusal("with capacity " + capacity, "Give at least 1");
    }
    return wired(next -> next.async = new Wiring.Async(capacity, positive(timeout), ordered));
  }

  /**
   * Joins a fact only once the cache has caught up with its timestamp: with the table's watermark
   * where its commits have one, and else with their time. Facts may overtake each other between two
   * watermarks.
   *
   * @param idleAfter a table that has not advanced for this long holds no fact back
   */
  public LookupJoin<F, D> aligned(Duration idleAfter) {
    return wired(next -> next.idleAfter = positive(idleAfter));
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
    return wired(
        next -> next.tracking = new Wiring.Tracking<>(env.clean(identity), type, env.clean(kind)));
  }

  /**
   * Under {@link #changes}, forgets a fact's rows this long after its last change. A later
   * retraction is looked up again.
   */
  public LookupJoin<F, D> retention(Duration time) {
    return wired(next -> next.retention = positive(time));
  }

  private Duration positive(Duration time) {
    if (time.compareTo(Duration.ofMillis(1)) < 0) {
      throw wiring.refusal("with a time of " + time, "Give at least 1 ms");
    }
    return OptionValues.finite(time);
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
      throw wiring.refusal("without a key", "Call on(column, selector)");
    }
    LookupSpec spec =
        table.plan(columns, keys.stream().map(FactKey::column).toList(), wiring.shuffled);

    Joiner<F, D, O> joiner =
        new Joiner<>(
            spec,
            new Probes<>(keys),
            decoder,
            facts.getExecutionEnvironment().clean(function),
            left);
    return wiring.add(facts, spec, new Probes<>(keys), joiner, type);
  }

  private LookupJoin<F, D> wired(Consumer<Wiring<F>> change) {
    LookupJoin<F, D> next = copy(columns, decoder);
    change.accept(next.wiring);
    return next;
  }

  private <T> LookupJoin<F, T> copy(List<String> newColumns, Decoder<T> newDecoder) {
    LookupJoin<F, T> next = new LookupJoin<>(table, facts, newColumns, newDecoder);
    next.keys.addAll(keys);
    next.left = left;
    next.wiring = wiring.copy();
    return next;
  }
}
