package io.weft.sink;

import io.weft.core.group.Group;
import io.weft.core.group.WideTable;
import io.weft.core.port.Patch;
import io.weft.core.port.PatchSink;
import io.weft.core.port.PatchType;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.RowData;

/** The two halves of a wide table's write path: one per insert, and one that all of them share. */
public final class WideWriter {

  public static final ConfigOption<MemorySize> BUFFER_SIZE =
      ConfigOptions.key("weft.sink.buffer-size")
          .memoryType()
          .defaultValue(MemorySize.ofMebiBytes(64))
          .withDescription(
              "The heap in which each subtask merges changes before they reach the store, at most `1 gb`.");

  public static final ConfigOption<Boolean> BACKFILL =
      ConfigOptions.key("weft.sink.backfill")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "In a hint, on Paimon: the rows are history, and lose ties against other writes.");

  private static final MemorySize MAX_BUFFER_SIZE = MemorySize.ofMebiBytes(1024);

  private WideWriter() {}

  /** The patches for an insert's {@code rows}, which have all the table's columns. */
  public static DataStream<Patch> patches(DataStream<RowData> rows, Insert insert) {
    Padding.skip(rows);
    var patches =
        Uncopied.of(rows)
            .transform(
                "WeftPatch" + insert.groups().stream().map(Group::name).toList(),
                PatchType.INSTANCE,
                new PatchOperator(insert, !Upstream.mayMispair(rows)));
    // Any other parallelism would deal a key's rows out to several subtasks.
    patches
        .getTransformation()
        .setParallelism(rows.getParallelism(), rows.getTransformation().isParallelismConfigured());
    return patches;
  }

  /** Shuffles the patches of all inserts once, merges them and writes them to {@code store}. */
  public static DataStreamSink<?> write(
      DataStream<Patch> patches, WideTable table, PatchSink store, ReadableConfig options) {
    int preferred =
        Math.max(patches.getParallelism(), patches.getExecutionEnvironment().getParallelism());
    var merged =
        patches
            .partitionCustom(store.partitioner(), patch -> patch)
            .transform(
                "WeftMerge[" + table.name() + "]",
                PatchType.INSTANCE,
                new MergeOperator(table, bufferBytes(table, options)));
    merged.getTransformation().setParallelism(store.parallelism(preferred));
    return store.attach(merged);
  }

  static int bufferBytes(WideTable table, ReadableConfig options) {
    MemorySize buffer = options.get(BUFFER_SIZE);
    if (buffer.compareTo(MAX_BUFFER_SIZE) > 0) {
      throw new ValidationException(
          String.format(
              "Cannot use '%s' = '%s' on %s. Use at most %s.",
              BUFFER_SIZE.key(), buffer, table.name(), MAX_BUFFER_SIZE));
    }
    return (int) buffer.getBytes();
  }
}
