package io.weft.sql.clickhouse;

import static io.weft.sql.clickhouse.ClickHouseOptions.DELETED_COLUMN;
import static io.weft.sql.clickhouse.ClickHouseOptions.GUARANTEE;
import static io.weft.sql.clickhouse.ClickHouseOptions.ROUTING;
import static io.weft.sql.clickhouse.ClickHouseOptions.SHARD_KEY;
import static io.weft.sql.clickhouse.ClickHouseOptions.TABLE_NAME;

import io.weft.clickhouse.encode.Layout;
import io.weft.clickhouse.server.Column;
import io.weft.clickhouse.server.Engine;
import io.weft.clickhouse.server.Link;
import io.weft.clickhouse.server.Server;
import io.weft.clickhouse.server.Sql;
import io.weft.clickhouse.server.StoredTable;
import io.weft.clickhouse.server.Survey;
import io.weft.clickhouse.server.TableName;
import io.weft.clickhouse.write.ClickHouseWriter;
import io.weft.clickhouse.write.Delivery;
import io.weft.clickhouse.write.Limits;
import io.weft.clickhouse.write.Routing;
import io.weft.core.option.OptionValues;
import io.weft.sql.UncheckedFactory;
import io.weft.sql.clickhouse.ClickHouseOptions.Guarantee;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.AbstractMultipleInputTransformation;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;

/** A declared table, with what its servers say of it. */
record Declaration(
    DynamicTableFactory.Context context, Configuration options, List<Survey> shards) {
  static Declaration of(DynamicTableFactory.Context context) {
    Configuration options =
        ClickHouseOptions.read(
            context.getObjectIdentifier().asSummaryString(), UncheckedFactory.optionsOf(context));
    TableName name = TableName.parse(options.get(TABLE_NAME));
    List<Survey> shards = new ArrayList<>();
    for (Server server : ClickHouseOptions.shards(options)) {
      try (Link link = new Link(server, 0)) {
        shards.add(Survey.of(link, name));
      } catch (IOException e) {
        throw new ValidationException(e.getMessage(), e);
      }
    }
    Survey first = shards.get(0);
    for (Survey shard : shards) {
      if (!shard.table().equals(first.table())) {
        throw first
            .table()
            .refusal(
                "it differs between %s and %s. Give it the same columns, engine, keys and time zone on all shards.",
                first.server(), shard.server());
      }
    }
    return new Declaration(context, options, shards);
  }

  StoredTable table() {
    return shards.get(0).table();
  }

  Layout layout(List<String> written) {
    RowType type = (RowType) context.getPhysicalRowDataType().getLogicalType();
    List<String> key =
        IntStream.of(context.getPrimaryKeyIndexes()).mapToObj(type.getFieldNames()::get).toList();
    Layout layout = Layout.of(table(), type, written, key, options.get(DELETED_COLUMN));
    if (options.contains(DELETED_COLUMN)
        && (layout.marker() == null
            || !layout.marker().name().equals(options.get(DELETED_COLUMN)))) {
      throw OptionValues.invalid(
          DELETED_COLUMN,
          "it must be a column of a ReplacingMergeTree that names no other marker.");
    }
    return layout;
  }

  /** Refuses a routing that would part a change from its row. */
  Routing routing(boolean updating) {
    Engine.Family family = table().engine().family();
    boolean hashed = family != Engine.Family.APPENDING || options.contains(SHARD_KEY);
    Routing routing =
        options.getOptional(ROUTING).orElse(hashed ? Routing.HASH : Routing.ROUND_ROBIN);
    if (routing != Routing.HASH && (updating || family == Engine.Family.REPLACING)) {
      throw OptionValues.invalid(
          ROUTING, "the changes of a key must reach one shard in order. Use 'hash'.");
    }
    if (routing != Routing.HASH && options.contains(SHARD_KEY)) {
      throw OptionValues.invalid(SHARD_KEY, "only the strategy 'hash' has a key.");
    }
    return routing;
  }

  /** The columns whose hash picks a row's shard. */
  private List<String> shardKey(Layout layout, Routing routing) {
    if (routing != Routing.HASH) {
      return List.of();
    }
    List<String> key =
        options
            .getOptional(SHARD_KEY)
            .map(names -> Sql.split(names, ',').stream().map(Sql::unquote).toList())
            .orElse(layout.key());
    List<String> allowed =
        table().engine().family() == Engine.Family.APPENDING
            ? layout.written().stream().map(Column::name).toList()
            : layout.key();
    if (!allowed.containsAll(key)) {
      throw OptionValues.invalid(SHARD_KEY, "choose from the columns " + allowed + ".");
    }
    if (key.isEmpty() && shards.size() > 1) {
      throw table()
          .refusal(
              "there is no key to pick a shard by. Put a written column in its ORDER BY, as it is.");
    }
    return key;
  }

  /** Refuses a job or a server with which a repeated batch could leave a wrong row. */
  ClickHouseWriter writer(Layout layout, DataStream<RowData> rows, boolean updating) {
    StreamExecutionEnvironment job = rows.getExecutionEnvironment();
    ReadableConfig flink = context.getConfiguration();
    boolean checkpointed =
        flink.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.STREAMING
            && (job.getCheckpointConfig().isCheckpointingEnabled()
                || flink.getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL).isPresent());
    Guarantee guarantee = options.get(GUARANTEE);
    Delivery delivery =
        guarantee == Guarantee.AT_LEAST_ONCE
            ? Delivery.DIRECT
            : Delivery.safe(table().engine(), guarantee != null, checkpointed);
    if (delivery.holds()) {
      require(flink, CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH, true);
      require(
          flink,
          CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE,
          CheckpointingMode.EXACTLY_ONCE);
    }
    if (guarantee != Guarantee.AT_LEAST_ONCE
        && updating
        && table().engine().family() == Engine.Family.COLLAPSING
        && followsJoin(rows.getTransformation())) {
      throw table()
          .refusal(
              "a join can emit a key's new row before it retracts the old one, and a CollapsingMergeTree would then keep the wrong one. Use a VersionedCollapsingMergeTree, which takes any order.");
    }
    Limits limits = ClickHouseOptions.limits(options);
    // Each subtask checks again, with the parallelism that it really has.
    int parallelism =
        options
            .getOptional(FactoryUtil.SINK_PARALLELISM)
            .orElse(Math.max(1, rows.getParallelism()));
    shards.forEach(shard -> delivery.capacity(shard, limits, parallelism));
    Routing routing = routing(false);
    return new ClickHouseWriter(
        shards.stream().map(Survey::server).toList(),
        layout,
        routing,
        shardKey(layout, routing),
        delivery,
        limits);
  }

  /**
   * Any other operator with keyed state, such as a GROUP BY, puts the changes of its keys in order.
   */
  private static boolean followsJoin(Transformation<?> step) {
    if (step instanceof TwoInputTransformation<?, ?, ?>
        || step instanceof AbstractMultipleInputTransformation<?>) {
      return true;
    }
    boolean keyed =
        step instanceof OneInputTransformation<?, ?> one && one.getStateKeySelector() != null;
    return !keyed && step.getInputs().stream().anyMatch(Declaration::followsJoin);
  }

  private <T> void require(ReadableConfig flink, ConfigOption<T> option, T value) {
    if (!flink.get(option).equals(value)) {
      throw table()
          .refusal(
              "exactly-once delivery needs '%s' = '%s'. Set that, or '%s' = 'at-least-once'.",
              option.key(), value, GUARANTEE.key());
    }
  }
}
