package io.weft.sql.module;

import io.weft.foreign.Field;
import io.weft.foreign.ForeignTable;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.legacy.table.connector.source.SourceFunctionProvider;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.InputFormatProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.ScanTableSource.ScanRuntimeProvider;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** Makes up for what a connector's scan lacks, and {@link ForeignSource} has had to promise. */
final class ForeignScans {
  private ForeignScans() {}

  /** Fails only when it is used: in batch mode the planner asks a dimension for its scan too. */
  static ScanRuntimeProvider failing(RuntimeException reason) {
    return new Scan(
        true,
        (ids, env) -> {
          throw reason;
        });
  }

  /** Stands in for a connector that could not open the table. */
  static ScanTableSource unavailable(RuntimeException reason) {
    return new ScanTableSource() {
      @Override
      public ChangelogMode getChangelogMode() {
        return ChangelogMode.insertOnly();
      }

      @Override
      public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        return failing(reason);
      }

      @Override
      public DynamicTableSource copy() {
        return this;
      }

      @Override
      public String asSummaryString() {
        return "no scan";
      }
    };
  }

  /** Some columns of a scan that gives all stored ones and this metadata. */
  static ScanRuntimeProvider projected(
      ScanRuntimeProvider whole,
      ForeignTable table,
      List<Field> metadata,
      int[] positions,
      RowType type) {
    RowType given =
        new RowType(
            false,
            Stream.concat(table.type().getFields().stream(), metadata.stream().map(Field::declared))
                .toList());
    if (given.equals(type)) {
      return whole;
    }
    return new Scan(
        whole.isBounded(),
        (ids, env) -> {
          DataStream<RowData> rows =
              read(whole, table.id().asSummaryString(), InternalTypeInfo.of(given), ids, env);
          // The planner gives its uid to the last operator, but the state is in this one.
          if (rows.getTransformation().getUid() == null) {
            ids.generateUid("scan").ifPresent(rows.getTransformation()::setUid);
          }
          var projected =
              rows.<RowData>map(
                  row -> ProjectedRowData.from(positions).replaceRow(row),
                  InternalTypeInfo.of(type));
          projected.getTransformation().setParallelism(rows.getParallelism(), false);
          return projected;
        });
  }

  @SuppressWarnings("deprecation") // Connectors still offer source functions.
  private static DataStream<RowData> read(
      ScanRuntimeProvider provider,
      String name,
      InternalTypeInfo<RowData> type,
      ProviderContext ids,
      StreamExecutionEnvironment env) {
    if (provider instanceof DataStreamScanProvider stream) {
      return stream.produceDataStream(ids, env);
    }
    if (provider instanceof SourceProvider source) {
      return env.fromSource(source.createSource(), WatermarkStrategy.noWatermarks(), name, type);
    }
    if (provider instanceof InputFormatProvider format) {
      return env.createInput(format.createInputFormat(), type);
    }
    return env.addSource(((SourceFunctionProvider) provider).createSourceFunction(), name, type);
  }

  private record Scan(
      boolean isBounded,
      BiFunction<ProviderContext, StreamExecutionEnvironment, DataStream<RowData>> rows)
      implements DataStreamScanProvider {
    @Override
    public DataStream<RowData> produceDataStream(
        ProviderContext ids, StreamExecutionEnvironment env) {
      return rows.apply(ids, env);
    }
  }
}
