package io.weft.sql.postgres;

import io.weft.core.port.TableFeed;
import io.weft.lookup.Dimension;
import io.weft.lookup.DimensionSource;
import io.weft.lookup.LookupProviders;
import io.weft.lookup.LookupSpec;
import io.weft.lookup.Policies;
import io.weft.lookup.ShardPartitioner;
import io.weft.lookup.cache.CacheMode;
import io.weft.postgres.read.PostgresQuery;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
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
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/** A row store's table as a dimension, or as a bounded scan. */
final class PostgresTableSource
    implements ScanTableSource,
        LookupTableSource,
        DimensionSource,
        SupportsProjectionPushDown,
        SupportsFilterPushDown,
        SupportsLimitPushDown,
        SupportsLookupCustomShuffle {
  private final Declaration declared;
  private List<Integer> columns;
  private List<ResolvedExpression> filters = List.of();
  private long limit = Long.MAX_VALUE;

  /** The lookup last asked for. The planner asks for its partitioner next. */
  private @Nullable LookupSpec planned;

  PostgresTableSource(Declaration declared) {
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
    TableFeed feed = query.feed();
    return new Dimension(
        feed,
        query.keyReader(),
        Policies.of(
            declared.options(),
            declared.context().getConfiguration(),
            CacheMode.NONE,
            feed.followsChanges()),
        PostgresQuery::applies);
  }

  @Override
  public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext lookup) {
    planned = dimension().lookup(lookup);
    return LookupProviders.of(planned);
  }

  @Override
  public Optional<InputDataPartitioner> getPartitioner() {
    return Optional.ofNullable(planned).map(ShardPartitioner::new);
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return ChangelogMode.insertOnly();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    if (declared.context().getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
        == RuntimeExecutionMode.BATCH) {
      return InputFormatProvider.of(
          query().scan(limit), declared.options().get(FactoryUtil.SOURCE_PARALLELISM));
    }
    // The planner also asks a lookup's table for a scan, so the refusal waits until one is built.
    return new DataStreamScanProvider() {
      @Override
      public DataStream<RowData> produceDataStream(
          ProviderContext provider, StreamExecutionEnvironment env) {
        throw new ValidationException(
            "Cannot read " + declared.table().name() + " as a stream. Read it in batch mode.");
      }

      @Override
      public boolean isBounded() {
        return false;
      }
    };
  }

  private PostgresQuery query() {
    return new PostgresQuery(
        declared.table(), columns, filters, declared.options().get(PostgresOptions.FETCH_SIZE));
  }

  @Override
  public DynamicTableSource copy() {
    PostgresTableSource copy = new PostgresTableSource(declared);
    copy.columns = columns;
    copy.filters = filters;
    copy.limit = limit;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "WeftRowStore";
  }
}
