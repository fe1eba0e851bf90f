package io.weft.sql.clickhouse;

import io.weft.clickhouse.encode.Layout;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.connector.sink.abilities.SupportsTargetColumnWriting;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** One insert into a ClickHouse table. It asks the servers when the planner first needs them. */
final class ClickHouseTableSink
    implements DynamicTableSink, SupportsTargetColumnWriting, SupportsPartitioning {
  private final DynamicTableFactory.Context context;
  private @Nullable Declaration declared;
  private List<String> listed = List.of();
  private List<String> constant = List.of();
  private boolean updating;

  ClickHouseTableSink(DynamicTableFactory.Context context) {
    this.context = context;
  }

  @Override
  public boolean applyTargetColumns(int[][] paths) {
    // The indexes count computed columns too.
    List<String> names = context.getCatalogTable().getResolvedSchema().getColumnNames();
    listed = Arrays.stream(paths).map(path -> names.get(path[0])).toList();
    return true;
  }

  /** The planner puts these values into each row, but leaves them out of the column list. */
  @Override
  public void applyStaticPartition(Map<String, String> partition) {
    constant = List.copyOf(partition.keySet());
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode offered) {
    ChangelogMode asked = layout().changelogMode(offered);
    updating = !offered.containsOnly(RowKind.INSERT);
    declared().routing(updating);
    return asked;
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context runtime) {
    Layout layout = layout();
    return (DataStreamSinkProvider)
        (provider, rows) ->
            declared()
                .writer(layout, rows, updating)
                .attach(
                    rows,
                    provider.generateUid("clickhouse").orElseGet(this::uid),
                    declared().options().get(FactoryUtil.SINK_PARALLELISM));
  }

  /**
   * Outlives changes to the query and the options. The planner gives inserts that agree in all this
   * one sink.
   */
  private String uid() {
    return "weft-clickhouse %s %s %s %s"
        .formatted(
            context.getObjectIdentifier().asSummaryString(),
            declared().table().name(),
            listed,
            updating ? "changes" : "inserts");
  }

  private Declaration declared() {
    if (declared == null) {
      declared = Declaration.of(context);
    }
    return declared;
  }

  private Layout layout() {
    return declared()
        .layout(
            DataType.getFieldNames(context.getPhysicalRowDataType()).stream()
                .filter(
                    name -> listed.isEmpty() || listed.contains(name) || constant.contains(name))
                .toList());
  }

  @Override
  public DynamicTableSink copy() {
    ClickHouseTableSink copy = new ClickHouseTableSink(context);
    copy.declared = declared;
    copy.listed = listed;
    copy.constant = constant;
    copy.updating = updating;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "WeftClickHouse";
  }
}
