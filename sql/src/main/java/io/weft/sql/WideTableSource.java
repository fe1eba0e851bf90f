package io.weft.sql;

import io.weft.core.group.WideTable;
import io.weft.paimon.WideLayout;
import io.weft.paimon.read.ExactFilters;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.expressions.AggregateExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.CoreOptions.ChangelogProducer;
import org.apache.paimon.flink.PaimonDataStreamScanProvider;
import org.apache.paimon.flink.source.DataTableSource;
import org.apache.paimon.options.Options;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;

/** A wide table as a source: Paimon's scan, reading only what the join shows. */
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
  public ChangelogMode getChangelogMode() {
    return unbounded ? ChangelogMode.all() : ChangelogMode.insertOnly();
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
    if (unbounded && predicate != null) {
      // Pruning a changelog by value could part a -U from its +U.
      predicate = ExactFilters.onKey(predicate, table);
    }
    return result;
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
    return new VisibleTable((FileStoreTable) table, wide.visibility(), unbounded);
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext scan) {
    var paimon = (PaimonDataStreamScanProvider) super.getScanRuntimeProvider(scan);
    if (!unbounded) {
      return paimon;
    }
    FileStoreTable stored = (FileStoreTable) table;
    // The planner also asks a lookup's table for a scan, so the check waits until one is built.
    return new PaimonDataStreamScanProvider(
        false,
        env -> {
          // A hint on the reader makes no writer produce a changelog.
          checkChangelog(stored.schemaManager().schema(stored.schema().id()).options());
          checkChangelog(stored.options());
          return paimon.produceDataStream(name -> Optional.empty(), env);
        },
        tableIdentifier.asSummaryString(),
        table,
        paimon.getParallelism());
  }

  private void checkChangelog(Map<String, String> options) {
    Options stored = Options.fromMap(options);
    ChangelogProducer producer = stored.get(CoreOptions.CHANGELOG_PRODUCER);
    if (producer != ChangelogProducer.LOOKUP && producer != ChangelogProducer.FULL_COMPACTION) {
      throw noChangelog("changelog-producer", producer, "Set it to 'lookup'");
    }
    for (String key :
        List.of("changelog-producer.ignore-update-before", "changelog-producer.ignore-delete")) {
      if (stored.getBoolean(key, false)) {
        throw noChangelog(key, true, "Reset it");
      }
    }
    String ignored = CoreOptions.CHANGELOG_PRODUCER_ROW_DEDUPLICATE_IGNORE_FIELDS.key();
    if (stored.containsKey(ignored)) {
      throw noChangelog(ignored, stored.get(ignored), "Reset it");
    }
  }

  private ValidationException noChangelog(String key, Object value, String remedy) {
    return new ValidationException(
        String.format(
            "Cannot read %s as a stream: with '%s' = '%s' it has no complete changelog. %s on the"
                + " table before its writer starts, or read in batch mode.",
            wide.name(), key, value, remedy));
  }
}
