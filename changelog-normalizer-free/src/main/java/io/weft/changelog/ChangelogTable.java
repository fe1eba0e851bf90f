package io.weft.changelog;

import io.weft.core.port.ChangeLog;
import java.util.Optional;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.jspecify.annotations.Nullable;

/** A table source whose streaming reads can be Weft's. */
public interface ChangelogTable {
  ConfigOption<Boolean> ENABLED =
      ConfigOptions.key("weft.changelog")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "Reads a Paimon primary-key table as a complete changelog. Wide tables and row stores always are.");

  /**
   * The log under the projection and filters that have been pushed into this source, with no I/O.
   */
  ChangeLog<?> changeLog();

  /** Whether the log applies this filter, if it was pushed down, exactly. */
  boolean applies(ResolvedExpression filter);

  /**
   * Hands the log to Flink's planner. That also asks a lookup's table for a scan, so the log is
   * planned, and may be refused, only when one is built.
   *
   * @param uid the user's. Where the planner generates uids, it replaces this with its own.
   */
  default ScanTableSource.ScanRuntimeProvider changelogScan(
      @Nullable WatermarkStrategy<RowData> watermarks,
      @Nullable Integer parallelism,
      @Nullable String uid) {
    return new DataStreamScanProvider() {
      @Override
      public DataStream<RowData> produceDataStream(
          ProviderContext context, StreamExecutionEnvironment env) {
        ChangeLog<?> log = changeLog();
        var changes =
            env.fromSource(
                ChangelogSource.of(log),
                watermarks == null ? WatermarkStrategy.noWatermarks() : watermarks,
                "WeftChangelog[" + log.name() + "]");
        Optional.ofNullable(uid).ifPresent(changes::uid);
        return changes;
      }

      @Override
      public boolean isBounded() {
        return false;
      }

      @Override
      public Optional<Integer> getParallelism() {
        return Optional.ofNullable(parallelism);
      }
    };
  }
}
