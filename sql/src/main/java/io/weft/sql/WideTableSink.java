package io.weft.sql;

import io.weft.core.group.WideTable;
import io.weft.core.port.Patch;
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
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.RowLevelModificationScanContext;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsOverwrite;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelDelete;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelUpdate;
import org.apache.flink.table.connector.sink.abilities.SupportsTargetColumnWriting;
import org.apache.flink.table.connector.sink.abilities.SupportsTruncate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.paimon.flink.PaimonDataStreamSinkProvider;
import org.apache.paimon.table.FileStoreTable;
import org.jspecify.annotations.Nullable;

/** One insert into a wide table. Statements that would bypass the groups' order are refused. */
final class WideTableSink
    implements DynamicTableSink,
        WriteTarget,
        SupportsTargetColumnWriting,
        SupportsPartitioning,
        SupportsOverwrite,
        SupportsTruncate,
        SupportsRowLevelDelete,
        SupportsRowLevelUpdate {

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
    return new PaimonDataStreamSinkProvider(
        this::write, context.getObjectIdentifier().asSummaryString(), table);
  }

  private DataStreamSink<?> write(DataStream<RowData> rows) {
    DataStream<Patch> patches = patches(rows, insert);
    String id = PartialUpdateTableSink.physicalId(table);
    Map<String, String> options = table.options();
    return SharedWriter.find(rows.getExecutionEnvironment(), id)
        .<DataStreamSink<?>>map(writer -> writer.add(patches, wide.name(), options))
        .orElseGet(() -> SharedWriter.start(patches, id, options, this::writeAll));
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
    return WideWriter.write(
        patches, wide, new PaimonPatchSink(table), Configuration.fromMap(table.options()));
  }

  /** Needs nothing, as the planner puts the partition's values into each row. */
  @Override
  public void applyStaticPartition(Map<String, String> partition) {}

  @Override
  public void applyOverwrite(boolean overwrite) {
    if (overwrite) {
      throw refusal("INSERT OVERWRITE");
    }
  }

  @Override
  public void executeTruncation() {
    throw refusal("TRUNCATE");
  }

  @Override
  public RowLevelDeleteInfo applyRowLevelDelete(@Nullable RowLevelModificationScanContext scan) {
    throw refusal("DELETE");
  }

  @Override
  public RowLevelUpdateInfo applyRowLevelUpdate(
      List<Column> columns, @Nullable RowLevelModificationScanContext scan) {
    throw refusal("UPDATE");
  }

  private ValidationException refusal(String statement) {
    return new ValidationException(
        String.format(
            "Cannot run %s on %s: a wide table changes only through its streams. Send the change"
                + " through INSERT INTO, or create the table anew.",
            statement, wide.name()));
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
