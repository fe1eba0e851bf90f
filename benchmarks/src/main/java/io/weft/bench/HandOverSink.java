package io.weft.bench;

import io.weft.core.group.WideTable;
import io.weft.core.port.Patch;
import io.weft.core.port.PatchSink;
import io.weft.sink.Insert;
import io.weft.sink.SharedWriter;
import io.weft.sink.WideWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsTargetColumnWriting;

/** An insert into a wide table, with the operators of Weft's own, before any {@code store}. */
final class HandOverSink implements DynamicTableSink, SupportsTargetColumnWriting {
  private final WideTable table;
  private final PatchSink store;
  private Insert insert;

  HandOverSink(WideTable table, PatchSink store) {
    this.table = table;
    this.store = store;
    insert = Insert.ofAllColumns(table);
  }

  @Override
  public boolean applyTargetColumns(int[][] paths) {
    List<String> names = table.type().getFieldNames();
    insert = Insert.of(table, Arrays.stream(paths).map(path -> names.get(path[0])).toList());
    return true;
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode offered) {
    return insert.changelogMode(offered);
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context runtime) {
    return (DataStreamSinkProvider) (provider, rows) -> share(WideWriter.patches(rows, insert));
  }

  private DataStreamSink<?> share(DataStream<Patch> patches) {
    String name = table.name();
    return SharedWriter.find(patches.getExecutionEnvironment(), name)
        .<DataStreamSink<?>>map(writer -> writer.add(patches, name, Map.of()))
        .orElseGet(() ->
            SharedWriter.start(
                patches,
                name,
                Map.of(),
                all -> WideWriter.write(all, table, store, new Configuration())));
  }

  @Override
  public DynamicTableSink copy() {
    HandOverSink copy = new HandOverSink(table, store);
    copy.insert = insert;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "HandOver";
  }
}
