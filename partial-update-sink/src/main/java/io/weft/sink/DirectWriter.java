package io.weft.sink;

import io.weft.core.group.WideTable;
import io.weft.core.port.Patch;
import io.weft.core.port.PatchWriter;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.FactoryUtil;

/** The shared half of the write path to a store that shows each write at once. */
public final class DirectWriter {
  public static final ConfigOption<Integer> MAX_ROWS =
      ConfigOptions.key("sink.buffer-flush.max-rows")
          .intType()
          .defaultValue(32_768)
          .withDescription("The most keys in one batch. A batch never waits to fill.");

  /** Flink's default of 100 ms at Weft's own shuffle would be most of a lone row's way. */
  private static final long SHUFFLE_TIMEOUT_MILLIS = 10;

  private DirectWriter() {}

  /** The patches for an insert's {@code rows}, which leave their subtask without delay. */
  public static DataStream<Patch> patches(DataStream<RowData> rows, Insert insert) {
    DataStream<Patch> patches = WideWriter.patches(rows, insert);
    if (rows.getExecutionEnvironment().getBufferTimeout() > SHUFFLE_TIMEOUT_MILLIS
        && !isBatch(rows)) {
      patches.getTransformation().setBufferTimeout(SHUFFLE_TIMEOUT_MILLIS);
    }
    return patches;
  }

  private static boolean isBatch(DataStream<?> rows) {
    return rows.getExecutionEnvironment().getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
        != RuntimeExecutionMode.STREAMING;
  }

  /**
   * Deals the patches of all inserts to subtasks by key, merges them and writes them to {@code
   * store}.
   */
  public static DataStreamSink<?> write(
      DataStream<Patch> patches, WideTable table, PatchWriter store, ReadableConfig options) {
    DataStream<Patch> dealt = patches;
    if (!table.key().isEmpty()) {
      // As keyBy deals, which suits unaligned checkpoints, but with no keyed state backend to
      // start.
      KeySelector<Patch, Integer> key = Patch::keyHash;
      dealt =
          new DataStream<>(
              patches.getExecutionEnvironment(),
              new PartitionTransformation<>(
                  patches.getTransformation(),
                  new KeyGroupStreamPartitioner<>(
                      key, KeyGroupRangeAssignment.DEFAULT_LOWER_BOUND_MAX_PARALLELISM)));
    }
    DataStreamSink<Patch> sink =
        dealt
            .sinkTo(
                new LaneSink(
                    table, store, WideWriter.bufferBytes(table, options), options.get(MAX_ROWS)))
            .name("WeftWrite[" + table.name() + "]");
    options.getOptional(FactoryUtil.SINK_PARALLELISM).ifPresent(sink::setParallelism);
    return sink;
  }
}
