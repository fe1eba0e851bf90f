package io.weft.sql.module;

import io.weft.core.filter.RowFilters;
import io.weft.foreign.Field;
import io.weft.foreign.ForeignTable;
import io.weft.foreign.Pushdown;
import io.weft.lookup.Dimension;
import io.weft.lookup.DimensionSource;
import io.weft.lookup.LookupProviders;
import io.weft.lookup.LookupSpec;
import io.weft.lookup.ShardPartitioner;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.LookupTableSource.LookupRuntimeProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLookupCustomShuffle;
import org.apache.flink.table.connector.source.abilities.SupportsLookupCustomShuffle.InputDataPartitioner;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Another connector's table. Its lookups are Weft's, and its scans stay that connector's. */
class ForeignSource
    implements ScanTableSource,
        LookupTableSource,
        DimensionSource,
        SupportsProjectionPushDown,
        SupportsFilterPushDown,
        SupportsLimitPushDown,
        SupportsReadingMetadata,
        SupportsLookupCustomShuffle {
  /** Nothing is pushed into it, only into its copies. */
  private final DynamicTableSource own;

  private final ForeignTable table;
  private final Lookups lookups;
  private final DynamicTableFactory.Context declared;
  private List<Field> stored;
  private List<Field> metadata = List.of();
  private List<ResolvedExpression> filters = List.of();
  private @Nullable Long limit;
  @Nullable WatermarkStrategy<RowData> watermarks;

  /** The lookup last asked for. The planner asks for its partitioner next. */
  private @Nullable LookupSpec planned;

  private ForeignSource(
      DynamicTableSource own,
      ForeignTable table,
      Lookups lookups,
      DynamicTableFactory.Context declared) {
    this.own = own;
    this.table = table;
    this.lookups = lookups;
    this.declared = declared;
    stored = table.type().getFields().stream().map(field -> new Field(field, null)).toList();
  }

  static ForeignSource of(
      DynamicTableSource own,
      ForeignTable table,
      Lookups lookups,
      DynamicTableFactory.Context declared) {
    return own instanceof SupportsWatermarkPushDown && own instanceof SupportsProjectionPushDown
        ? new Watermarked(own, table, lookups, declared)
        : new ForeignSource(own, table, lookups, declared);
  }

  /** A source cannot decline a watermark, so only this one offers to take it. */
  private static final class Watermarked extends ForeignSource
      implements SupportsWatermarkPushDown {
    Watermarked(
        DynamicTableSource own,
        ForeignTable table,
        Lookups lookups,
        DynamicTableFactory.Context declared) {
      super(own, table, lookups, declared);
    }

    @Override
    public void applyWatermark(WatermarkStrategy<RowData> strategy) {
      watermarks = strategy;
    }
  }

  @Override
  public boolean supportsNestedProjection() {
    return false;
  }

  @Override
  public void applyProjection(int[][] paths, DataType producedType) {
    stored =
        Arrays.stream(paths)
            .map(path -> new Field(table.type().getFields().get(path[0]), null))
            .toList();
  }

  @Override
  public Map<String, DataType> listReadableMetadata() {
    return own instanceof SupportsReadingMetadata described
        ? described.listReadableMetadata()
        : Map.of();
  }

  @Override
  public void applyReadableMetadata(List<String> keys, DataType producedType) {
    List<RowType.RowField> all = ((RowType) producedType.getLogicalType()).getFields();
    metadata =
        IntStream.range(0, keys.size())
            .mapToObj(at -> new Field(all.get(all.size() - keys.size() + at), keys.get(at)))
            .toList();
  }

  /**
   * Consumes no filter: the planner takes two lookup joins that differ only in consumed filters for
   * the same one (FLINK-36808).
   */
  @Override
  public Result applyFilters(List<ResolvedExpression> offered) {
    // The planner may yet rename a metadata column.
    filters = offered.stream().filter(this::readsOnlyStored).toList();
    return Result.of(
        filters.stream().filter(filter -> RowFilters.of(filter).isPresent()).toList(), offered);
  }

  private boolean readsOnlyStored(ResolvedExpression filter) {
    return filter instanceof FieldReferenceExpression column
        ? table.type().getFieldIndex(column.getName()) >= 0
        : filter.getResolvedChildren().stream().allMatch(this::readsOnlyStored);
  }

  @Override
  public void applyLimit(long limit) {
    this.limit = limit;
  }

  private List<Field> fields() {
    return Stream.concat(stored.stream(), metadata.stream()).toList();
  }

  @Override
  public Dimension dimension() {
    return lookups.dimension(fields(), filters);
  }

  @Override
  public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext asked) {
    planned = lookups.plan(fields(), filters, asked);
    return LookupProviders.of(planned, declared);
  }

  @Override
  public Optional<InputDataPartitioner> getPartitioner() {
    return Optional.ofNullable(planned).map(ShardPartitioner::new);
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return own instanceof ScanTableSource scanned
        ? scanned.getChangelogMode()
        : ChangelogMode.insertOnly();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    if (!(own.copy() instanceof ScanTableSource scan)) {
      return ForeignScans.failing(
          new ValidationException(
              "Cannot scan "
                  + table.id().asSummaryString()
                  + ": its connector has only lookups. Use it in a lookup join."));
    }
    int[] positions =
        Pushdown.apply(scan, table, fields(), filters, ForeignLookups.applied(filters));
    if (limit != null && scan instanceof SupportsLimitPushDown limited) {
      limited.applyLimit(limit);
    }
    if (watermarks != null) {
      ((SupportsWatermarkPushDown) scan).applyWatermark(watermarks);
    }
    ScanRuntimeProvider provider = scan.getScanRuntimeProvider(context);
    return scan instanceof SupportsProjectionPushDown
        ? provider
        : ForeignScans.projected(provider, table, metadata, positions, Field.typeOf(fields()));
  }

  @Override
  public DynamicTableSource copy() {
    ForeignSource copy = of(own, table, lookups, declared);
    copy.stored = stored;
    copy.metadata = metadata;
    copy.filters = filters;
    copy.limit = limit;
    copy.watermarks = watermarks;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "Weft[" + own.asSummaryString() + "]";
  }
}
