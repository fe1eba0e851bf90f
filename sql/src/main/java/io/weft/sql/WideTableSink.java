package io.weft.sql;

import io.weft.core.group.WideTable;
import io.weft.core.port.Patch;
import io.weft.core.state.Uids;
import io.weft.paimon.WideLayout;
import io.weft.paimon.write.PaimonPatchSink;
import io.weft.sink.Insert;
import io.weft.sink.SharedWriter;
import io.weft.sink.WideWriter;
import io.weft.sink.WriteTarget;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.connector.sink.abilities.SupportsTargetColumnWriting;
import org.apache.flink.table.connector.sink.abilities.SupportsTruncate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;

/** One insert into a wide table. Statements that would bypass the groups' order are refused. */
final class WideTableSink
    implements DynamicTableSink,
        WriteTarget,
        SupportsTargetColumnWriting,
        SupportsPartitioning,
        SupportsTruncate,
        InsertOnlySink {

  private final FileStoreTable table;
  private final DynamicTableFactory.Context context;
  private final WideTable wide;
  private Insert insert;

  WideTableSink(FileStoreTable table, DynamicTableFactory.Context context) {
    this.table = table;
    this.context = context;
    wide = WideLayout.declaration(table);
    insert = Insert.ofAllColumns(wide);
  }

  @Override
  public boolean applyTargetColumns(int[][] paths) {
    // The indexes count computed columns too.
    List<String> names = context.getCatalogTable().getResolvedSchema().getColumnNames();
    insert = Insert.of(wide, Arrays.stream(paths).map(path -> names.get(path[0])).toList());
    return true;
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode offered) {
    return insert.changelogMode(offered);
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context runtime) {
    return (DataStreamSinkProvider) (planner, rows) -> write(rows, Uids.of(planner));
  }

  private DataStreamSink<?> write(DataStream<RowData> rows, Uids uids) {
    DataStream<Patch> patches = uids.give(rows, patches(rows, insert));
    String id = PartialUpdateTableSink.physicalId(table);
    Map<String, String> options = table.options();
    return SharedWriter.find(rows.getExecutionEnvironment(), id)
        .<DataStreamSink<?>>map(writer -> writer.add(patches, wide.name(), options))
        .orElseGet(
            () -> SharedWriter.start(patches, id, options, all -> uids.give(all, writeAll(all))));
  }

  @Override
  public Insert insertOf(List<String> columns) {
    return Insert.of(wide, columns);
  }

  @Override
  public DataStream<Patch> patches(DataStream<RowData> rows, Insert insert) {
    return WideWriter.patches(rows, insert);
  }

  @Override
  public DataStreamSink<?> writeAll(DataStream<Patch> patches) {
    Configuration options = Configuration.fromMap(table.options());
    return WideWriter.write(
        patches, wide, new PaimonPatchSink(table, options.get(WideWriter.BACKFILL)), options);
  }

  /** Needs nothing, as the planner puts the partition's values into each row. */
  @Override
  public void applyStaticPartition(Map<String, String> partition) {}

  @Override
  public String target() {
    return wide.name();
  }

  @Override
  public void executeTruncation() {
    try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
      commit.truncateTable();
    } catch (Exception e) {
      throw new TableException("Cannot truncate " + wide.name() + ".", e);
    }
  }

  @Override
  public DynamicTableSink copy() {
    WideTableSink copy = new WideTableSink(table, context);
    copy.insert = insert;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "WeftWideTable";
  }
}
