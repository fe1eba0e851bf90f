package io.weft.api;

import io.weft.core.port.Patch;
import io.weft.core.state.Uids;
import io.weft.sink.Insert;
import io.weft.sink.WriteTarget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Merges typed streams into one wide table, through the operators that SQL's inserts use.
 *
 * <pre>{@code
 * WideSink.into(tables, "order_wide")
 *     .add(orders, Mapping.column("order_id", Order::id).and("status", Order::status).and("order_ver", Order::version))
 *     .add(subsidies, Mapping.column("order_id", Subsidy::order).and("subsidy", Subsidy::amount).and("subsidy_ver", Subsidy::version))
 *     .write();
 * }</pre>
 *
 * <p>Instances are immutable. A mistake in the names throws a {@link ValidationException} from
 * {@link #write}.
 */
public final class WideSink {
  private final Origin origin;
  private final Map<String, String> options;
  private final List<Input<?>> inputs;
  private final @Nullable String uid;

  private record Input<T>(DataStream<T> records, Mapping<T> mapping) {}

  private WideSink(
      Origin origin, Map<String, String> options, List<Input<?>> inputs, @Nullable String uid) {
    this.origin = origin;
    this.options = options;
    this.inputs = inputs;
    this.uid = uid;
  }

  /** The table with {@code weft.join} at {@code path}, which is written as in SQL. */
  public static WideSink into(TableEnvironment tables, String path) {
    return new WideSink(new Origin(tables, path), Map.of(), List.of(), null);
  }

  /** Sets a table option, as an {@code OPTIONS} hint does. */
  public WideSink option(String key, String value) {
    Map<String, String> all = new HashMap<>(options);
    all.put(key, value);
    return new WideSink(origin, Map.copyOf(all), inputs, uid);
  }

  /** Adds a stream, whose mapping names the key and whole groups. */
  public <T> WideSink add(DataStream<T> records, Mapping<T> mapping) {
    List<Input<?>> all = new ArrayList<>(inputs);
    all.add(new Input<>(records, mapping));
    return new WideSink(origin, options, List.copyOf(all), uid);
  }

  /**
   * Gives each operator of the writer a uid that starts with this one, so that its state restores
   * into a changed job. A uid on the result of {@link #write} names only the last, which has none.
   */
  public WideSink uid(String uid) {
    return new WideSink(origin, options, inputs, uid);
  }

  /** Adds one writer for all the streams to their job. */
  public DataStreamSink<?> write() {
    WriteTarget target = origin.sink(options);
    Uids uids = Uids.under(uid);
    DataStream<Patch> all =
        inputs.stream()
            .<DataStream<Patch>>map(input -> uids.give(input.records, patches(input, target)))
            .reduce(DataStream::union)
            .orElseThrow(() ->
                new ValidationException(
                    "Cannot write no stream to " + origin.name() + ". Call add(stream, mapping)."));
    return uids.give(all, target.writeAll(all));
  }

  private <T> DataStream<Patch> patches(Input<T> input, WriteTarget target) {
    List<String> columns =
        origin.typeOf(List.copyOf(input.mapping.columns.keySet())).getFieldNames();
    Insert insert = target.insertOf(columns);
    if (!columns.containsAll(insert.table().key())) {
      throw new ValidationException(
          String.format(
              "Cannot write %s to %s: they lack a part of its key %s. Map it.",
              columns, origin.name(), insert.table().key()));
    }
    RowType type = insert.table().type();
    DataStream<T> records = input.records;
    var rows =
        records
            .map(
                new ToRows<>(origin.name(), type, input.mapping, records.getExecutionEnvironment()),
                InternalTypeInfo.of(type))
            .name("ToRows");
    // Any other parallelism would deal a key's records out to several subtasks.
    rows.getTransformation()
        .setParallelism(
            records.getParallelism(), records.getTransformation().isParallelismConfigured());
    return target.patches(rows, insert);
  }
}
