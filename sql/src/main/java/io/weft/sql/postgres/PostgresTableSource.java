package io.weft.sql.postgres;

import io.weft.changelog.ChangelogTable;
import io.weft.core.port.ChangeLog;
import io.weft.core.state.Uids;
import io.weft.lookup.Dimension;
import io.weft.lookup.DimensionSource;
import io.weft.lookup.LookupOptions;
import io.weft.lookup.LookupProviders;
import io.weft.lookup.LookupSpec;
import io.weft.lookup.Policies;
import io.weft.lookup.ShardPartitioner;
import io.weft.lookup.cache.CacheMode;
import io.weft.lookup.cache.CachePolicy;
import io.weft.postgres.log.LogFeed;
import io.weft.postgres.read.PostgresQuery;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.InputFormatProvider;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.LookupTableSource.LookupRuntimeProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLookupCustomShuffle;
import org.apache.flink.table.connector.source.abilities.SupportsLookupCustomShuffle.InputDataPartitioner;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/** A row store's table as a dimension, a bounded scan or a changelog. */
final class PostgresTableSource
    implements ScanTableSource,
        LookupTableSource,
        DimensionSource,
        ChangelogTable,
        SupportsWatermarkPushDown,
        SupportsProjectionPushDown,
        SupportsFilterPushDown,
        SupportsLimitPushDown,
        SupportsLookupCustomShuffle {
  private final RowStoreFactory connector;
  private final Declaration declared;
  private List<Integer> columns;
  private List<ResolvedExpression> filters = List.of();
  private long limit = Long.MAX_VALUE;
  private @Nullable WatermarkStrategy<RowData> watermarks;

  /** The lookup last asked for. The planner asks for its partitioner next. */
  private @Nullable LookupSpec planned;

  PostgresTableSource(RowStoreFactory connector, Declaration declared) {
    this.connector = connector;
    this.declared = declared;
    this.columns = IntStream.range(0, declared.table().type().getFieldCount()).boxed().toList();
  }

  @Override
  public boolean supportsNestedProjection() {
    return false;
  }

  @Override
  public void applyProjection(int[][] paths, DataType producedType) {
    columns = Arrays.stream(paths).map(path -> path[0]).toList();
  }

  /**
   * Consumes no filter: the planner takes two lookup joins that differ only in consumed filters for
   * the same one (FLINK-36808).
   */
  @Override
  public Result applyFilters(List<ResolvedExpression> offered) {
    filters = List.copyOf(offered);
    return Result.of(filters.stream().filter(PostgresQuery::applies).toList(), filters);
  }

  @Override
  public void applyLimit(long limit) {
    this.limit = limit;
  }

  @Override
  public Dimension dimension() {
    PostgresQuery query = query();
    boolean follows = declared.options().get(LookupOptions.FOLLOW_LOG);
    CachePolicy policy =
        Policies.of(
            declared.options(),
            declared.context().getConfiguration(),
            follows ? CacheMode.AUTO : CacheMode.NONE,
            follows);
    return new Dimension(
        follows && policy.mode() != CacheMode.NONE
            ? new LogFeed(query, declared.options().get(PostgresOptions.PUBLICATION_NAME))
            : query.feed(),
        query.keyReader(),
        policy,
        filters,
        PostgresQuery::applies,
        this::unfiltered);
  }

  private Dimension unfiltered(List<Integer> selected) {
    PostgresTableSource narrow = new PostgresTableSource(connector, declared);
    narrow.columns = selected.stream().map(columns::get).toList();
    return narrow.dimension();
  }

  @Override
  public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext lookup) {
    planned = dimension().lookup(lookup);
    return LookupProviders.of(planned, declared.context());
  }

  @Override
  public Optional<InputDataPartitioner> getPartitioner() {
    return Optional.ofNullable(planned).map(ShardPartitioner::new);
  }

  @Override
  public void applyWatermark(WatermarkStrategy<RowData> strategy) {
    watermarks = strategy;
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return isBatch() ? ChangelogMode.insertOnly() : ChangelogMode.all();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    Integer parallelism = declared.options().get(FactoryUtil.SOURCE_PARALLELISM);
    return isBatch()
        ? InputFormatProvider.of(query().scan(limit), parallelism)
        : changelogScan(
            watermarks,
            parallelism,
            Uids.ofSource(declared.context().getObjectIdentifier(), declared.options().toMap())
                .orElse(null));
  }

  @Override
  public ChangeLog<?> changeLog() {
    return connector.changeLog(declared, query());
  }

  @Override
  public boolean applies(ResolvedExpression filter) {
    return PostgresQuery.applies(filter);
  }

  private boolean isBatch() {
    return declared.context().getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
        == RuntimeExecutionMode.BATCH;
  }

  private PostgresQuery query() {
    return new PostgresQuery(
        declared.table(), columns, filters, declared.options().get(PostgresOptions.FETCH_SIZE));
  }

  @Override
  public DynamicTableSource copy() {
    PostgresTableSource copy = new PostgresTableSource(connector, declared);
    copy.columns = columns;
    copy.filters = filters;
    copy.limit = limit;
    copy.watermarks = watermarks;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "WeftRowStore";
  }
}
