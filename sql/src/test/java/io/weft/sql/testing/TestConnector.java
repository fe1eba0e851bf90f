package io.weft.sql.testing;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.legacy.table.connector.source.SourceFunctionProvider;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.functions.sink.legacy.SinkFunction;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.RowRowConverter;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;

/** The connector {@code test}, which reads a {@link Script} and writes to {@link Changes}. */
public final class TestConnector implements DynamicTableSourceFactory, DynamicTableSinkFactory {

  private static final Map<String, Object> REGISTRY = new ConcurrentHashMap<>();

  static String register(Object scriptOrChanges) {
    String id = UUID.randomUUID().toString();
    REGISTRY.put(id, scriptOrChanges);
    return id;
  }

  static TableDescriptor sink(Changes changes, Schema schema) {
    return TableDescriptor.forConnector("test")
        .schema(schema)
        .option("id", register(changes))
        .build();
  }

  @Override
  public String factoryIdentifier() {
    return "test";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    return new Source(
        context.getCatalogTable().getOptions().get("id"), context.getPhysicalRowDataType());
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    return new Sink(
        context.getCatalogTable().getOptions().get("id"), context.getPhysicalRowDataType());
  }

  private record Source(String id, DataType type) implements ScanTableSource {
    @Override
    public ChangelogMode getChangelogMode() {
      return ((Script) REGISTRY.get(id)).mode.changelog();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
      return SourceFunctionProvider.of(
          new Reader(id, type), ((Script) REGISTRY.get(id)).hasEnded());
    }

    @Override
    public DynamicTableSource copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return "Script";
    }
  }

  private record Sink(String id, DataType type) implements DynamicTableSink {
    @Override
    public ChangelogMode getChangelogMode(ChangelogMode offered) {
      return ChangelogMode.all();
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
      return (DataStreamSinkProvider)
          (provider, rows) -> rows.addSink(new Writer(id, type)).setParallelism(1);
    }

    @Override
    public DynamicTableSink copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return "Changes";
    }
  }

  /** Counts rows, and keeps the count in checkpoints. */
  private abstract static class Counting implements CheckpointedFunction, Serializable {
    private static final long serialVersionUID = 1L;

    final String id;
    final RowRowConverter converter;
    int count;
    private transient ListState<Integer> state;

    Counting(String id, DataType type) {
      this.id = id;
      converter = RowRowConverter.create(type);
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      converter.open(getClass().getClassLoader());
      state =
          context
              .getOperatorStateStore()
              .getListState(new ListStateDescriptor<>("count", Integer.class));
      state.get().forEach(restored -> count = restored);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      state.update(List.of(count));
    }
  }

  private static final class Reader extends Counting implements SourceFunction<RowData> {
    private static final long serialVersionUID = 1L;

    private volatile boolean cancelled;

    Reader(String id, DataType type) {
      super(id, type);
    }

    @Override
    public void run(SourceContext<RowData> context) throws InterruptedException {
      Script script = (Script) REGISTRY.get(id);
      for (Row row; (row = script.take(count, () -> cancelled)) != null; ) {
        synchronized (context.getCheckpointLock()) {
          context.collect(converter.toInternal(row));
          count++;
        }
      }
    }

    @Override
    public void cancel() {
      cancelled = true;
      ((Script) REGISTRY.get(id)).wake();
    }
  }

  private static final class Writer extends Counting implements SinkFunction<RowData> {
    private static final long serialVersionUID = 1L;

    Writer(String id, DataType type) {
      super(id, type);
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      super.initializeState(context);
      ((Changes) REGISTRY.get(id)).rewind(count);
    }

    @Override
    public void invoke(RowData row, SinkFunction.Context context) {
      ((Changes) REGISTRY.get(id)).add(converter.toExternal(row));
      count++;
    }
  }
}
