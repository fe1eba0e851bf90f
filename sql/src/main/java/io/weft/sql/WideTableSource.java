package io.weft.sql;

import io.weft.core.group.WideTable;
import io.weft.paimon.Masks;
import io.weft.paimon.WideLayout;
import io.weft.paimon.read.ExactFilters;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.expressions.AggregateExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.flink.source.DataTableSource;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;

/** A wide table as a source: only what the join shows, and as a stream always a changelog. */
final class WideTableSource extends WeftTableSource {

  private final WideTable wide;

  /** For each of the user's columns, its position among the stored ones. */
  private final int[] storedPositions;

  WideTableSource(FileStoreTable table, boolean unbounded, DynamicTableFactory.Context context) {
    super(table, unbounded, context);
    wide = WideLayout.declaration(table);
    storedPositions = table.rowType().getFieldIndices(wide.type().getFieldNames());
    projectFields =
        Arrays.stream(storedPositions).mapToObj(at -> new int[] {at}).toArray(int[][]::new);
  }

  private WideTableSource(WideTableSource source) {
    super(source);
    wide = source.wide;
    storedPositions = source.storedPositions;
  }

  @Override
  protected DataTableSource newSource() {
    return new WideTableSource(this);
  }

  @Override
  boolean hasChangelog() {
    return true;
  }

  @Override
  public void applyProjection(int[][] paths, DataType producedType) {
    int[][] stored = Arrays.stream(paths).map(int[]::clone).toArray(int[][]::new);
    for (int[] path : stored) {
      path[0] = storedPositions[path[0]];
    }
    super.applyProjection(stored, producedType);
  }

  @Override
  public Result applyFilters(List<ResolvedExpression> offered) {
    Result result = super.applyFilters(offered);
    predicate = Masks.of(wide).onStored(predicate);
    if (predicate != null && prunesPatches()) {
      predicate = ExactFilters.onKey(predicate, table);
    }
    return result;
  }

  /**
   * With deletion vectors Paimon prunes by value as if each file held whole rows. Those of level 0
   * do not, and some options make a scan read them.
   */
  private boolean prunesPatches() {
    CoreOptions stored = ((FileStoreTable) table).coreOptions();
    return stored.deletionVectorsEnabled()
        && !(stored.batchScanSkipLevel0()
            && stored.toConfiguration().get(CoreOptions.BATCH_SCAN_MODE)
                == CoreOptions.BatchScanMode.NONE);
  }

  /** Does nothing, as Paimon would count hidden rows. The planner keeps its own limit. */
  @Override
  public void applyLimit(long limit) {}

  /** Declines, as Paimon's statistics cover hidden rows. */
  @Override
  public boolean applyAggregates(
      List<int[]> groupingSets, List<AggregateExpression> aggregates, DataType producedType) {
    return false;
  }

  @Override
  protected Table tableForScan() {
    return new VisibleTable((FileStoreTable) table, wide);
  }
}
