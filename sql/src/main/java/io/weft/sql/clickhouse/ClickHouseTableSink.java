package io.weft.sql.clickhouse;

import io.weft.clickhouse.encode.Layout;
import io.weft.core.state.Uids;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.api.config.ExecutionConfigOptions.UidGeneration;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.connector.sink.abilities.SupportsTargetColumnWriting;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** One insert into a ClickHouse table. */
final class ClickHouseTableSink
    implements DynamicTableSink, SupportsTargetColumnWriting, SupportsPartitioning {
  private final DynamicTableFactory.Context context;
  private final Declaration declared;
  private List<String> listed = List.of();
  private List<String> constant = List.of();

  /**
   * The planner says so neither in batch mode, which has only inserts, nor for a compiled plan,
   * which must then pass the stricter checks.
   */
  private boolean updating;

  ClickHouseTableSink(Declaration declared) {
    this.context = declared.context();
    this.declared = declared;
    updating =
        context.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH;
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
    declared.routing(updating);
    return asked;
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context runtime) {
    Layout layout = layout();
    return (DataStreamSinkProvider)
        (provider, rows) ->
            declared
                .writer(layout, rows, updating)
                .attach(
                    rows,
                    uid(provider, rows.getExecutionEnvironment()),
                    declared.options().get(FactoryUtil.SINK_PARALLELISM));
  }

  private @Nullable String uid(ProviderContext planner, StreamExecutionEnvironment job) {
    Optional<String> asked =
        Uids.ofWriter(context.getObjectIdentifier(), declared.options().toMap())
            .or(() -> planner.generateUid("clickhouse"));
    UidGeneration generation =
        context.getConfiguration().get(ExecutionConfigOptions.TABLE_EXEC_UID_GENERATION);
    return asked.isPresent() || generation == UidGeneration.DISABLED
        ? asked.orElse(null)
        : usualUid(job);
  }

  /**
   * Outlives changes to the query and the options. Inserts that agree in all this, and that the
   * planner gives a sink each, are numbered.
   */
  private String usualUid(StreamExecutionEnvironment job) {
    String first =
        "weft-clickhouse %s %s %s %s"
            .formatted(
                context.getObjectIdentifier().asSummaryString(),
                declared.table().name(),
                listed,
                updating ? "changes" : "inserts");
    List<String> taken = job.getTransformations().stream().map(Transformation::getUid).toList();
    String uid = first;
    for (int number = 2; taken.contains(uid); number++) {
      uid = first + " " + number;
    }
    return uid;
  }

  private Layout layout() {
    return declared.layout(
        DataType.getFieldNames(context.getPhysicalRowDataType()).stream()
            .filter(name -> listed.isEmpty() || listed.contains(name) || constant.contains(name))
            .toList());
  }

  @Override
  public DynamicTableSink copy() {
    ClickHouseTableSink copy = new ClickHouseTableSink(declared);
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
