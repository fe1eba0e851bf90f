package io.weft.sql;

import java.util.List;
import java.util.Optional;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.paimon.flink.source.DataTableSource;
import org.apache.paimon.table.FileStoreTable;

/**
 * A Paimon table as a source. Scans are Paimon's own, so savepoints carry over between the
 * catalogs.
 *
 * <p>The inherited {@code projectFields} index the stored columns; null means all of them.
 */
class WeftTableSource extends DataTableSource {

  /** The filters that the planner offered. It also applies all of them itself. */
  private List<ResolvedExpression> filters = List.of();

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
    super.applyFilters(offered);
    filters = List.copyOf(offered);
    return Result.of(filters, filters);
  }

  @Override
  public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext lookup) {
    return super.getLookupRuntimeProvider(lookup);
  }

  @Override
  public Optional<InputDataPartitioner> getPartitioner() {
    return super.getPartitioner();
  }
}
