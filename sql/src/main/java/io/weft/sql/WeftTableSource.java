package io.weft.sql;

import io.weft.changelog.ChangelogTable;
import io.weft.changelog.derive.DerivedLog;
import io.weft.core.port.ChangeLog;
import io.weft.core.state.Uids;
import io.weft.core.store.Limits;
import io.weft.lookup.Dimension;
import io.weft.lookup.DimensionSource;
import io.weft.lookup.LookupProviders;
import io.weft.lookup.LookupSpec;
import io.weft.lookup.ShardPartitioner;
import io.weft.paimon.read.ExactFilters;
import io.weft.paimon.read.PaimonQuery;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.LookupTableSource.LookupRuntimeProvider;
import org.apache.flink.table.connector.source.abilities.SupportsLookupCustomShuffle.InputDataPartitioner;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.paimon.flink.FlinkConnectorOptions;
import org.apache.paimon.flink.source.DataTableSource;
import org.apache.paimon.table.FileStoreTable;
import org.jspecify.annotations.Nullable;

/**
 * A Paimon table as a source. Scans are Paimon's own, so savepoints carry over between the
 * catalogs, unless the table is read as a complete changelog.
 *
 * <p>The inherited {@code projectFields} index the stored columns; null means all of them.
 */
class WeftTableSource extends DataTableSource implements DimensionSource, ChangelogTable {

  /** The filters that the planner offered. It also applies all of them itself. */
  private List<ResolvedExpression> filters = List.of();

  /** The lookup last asked for. The planner asks for its partitioner next. */
  private @Nullable LookupSpec planned;

  WeftTableSource(FileStoreTable table, boolean unbounded, DynamicTableFactory.Context context) {
    super(context.getObjectIdentifier(), table, unbounded, context);
  }

  WeftTableSource(WeftTableSource source) {
    super(
        source.tableIdentifier,
        source.table,
        source.unbounded,
        source.context,
        source.predicate,
        source.projectFields,
        source.limit,
        source.watermarkStrategy,
        source.dynamicPartitionFilteringFields,
        source.pushedAggregateResult);
    filters = source.filters;
  }

  @Override
  protected DataTableSource newSource() {
    return new WeftTableSource(this);
  }

  /**
   * Consumes no filter: the planner takes two lookup joins that differ only in consumed filters for
   * the same one (FLINK-36808).
   */
  @Override
  public Result applyFilters(List<ResolvedExpression> offered) {
    super.applyFilters(
        offered.stream().filter(filter -> !ExactFilters.roundsALiteral(filter)).toList());
    filters = List.copyOf(offered);
    return Result.of(filters, filters);
  }

  @Override
  public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext lookup) {
    if (!PaimonLookups.serves((FileStoreTable) table)) {
      return super.getLookupRuntimeProvider(lookup);
    }
    planned = dimension().lookup(lookup);
    // Paimon's savepoints of such a lookup hold rows that only the asynchronous operator restores.
    return options.get(FlinkConnectorOptions.LOOKUP_ASYNC)
        ? LookupProviders.preferringAsync(planned, context)
        : LookupProviders.of(planned, context);
  }

  @Override
  public Optional<InputDataPartitioner> getPartitioner() {
    return planned == null ? super.getPartitioner() : Optional.of(new ShardPartitioner(planned));
  }

  @Override
  public Dimension dimension() {
    return PaimonLookups.dimension((FileStoreTable) table, paths(), filters, context);
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return unbounded && hasChangelog() ? ChangelogMode.all() : super.getChangelogMode();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext scan) {
    return unbounded && hasChangelog()
        ? changelogScan(
            watermarkStrategy,
            options.get(FlinkConnectorOptions.SCAN_PARALLELISM),
            Uids.ofSource(tableIdentifier, table.options()).orElse(null))
        : super.getScanRuntimeProvider(scan);
  }

  /** Whether streaming reads are Weft's. */
  boolean hasChangelog() {
    return Configuration.fromMap(table.options()).get(ENABLED);
  }

  @Override
  public ChangeLog<?> changeLog() {
    if (table.primaryKeys().isEmpty()) {
      throw lacksKey(table.fullName());
    }
    return DerivedLog.of(
        query().history(),
        Limits.of(PaimonLookups.options((FileStoreTable) table, context)),
        Limits.of(context.getConfiguration()));
  }

  static ValidationException lacksKey(String table) {
    return new ValidationException(
        "Cannot use 'weft.changelog' on "
            + table
            + ": it has no primary key, so its rows are only appended. Read it as an ordinary"
            + " stream, without the option.");
  }

  @Override
  public boolean applies(ResolvedExpression filter) {
    return query().applies(filter);
  }

  private PaimonQuery query() {
    return new PaimonQuery((FileStoreTable) table, paths(), filters);
  }

  private int[][] paths() {
    return projectFields != null
        ? projectFields
        : IntStream.range(0, table.rowType().getFieldCount())
            .mapToObj(column -> new int[] {column})
            .toArray(int[][]::new);
  }
}
