package io.weft.sql;

import io.weft.paimon.WideLayout;
import io.weft.sql.module.Interceptor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.CoreOptions.MergeEngine;
import org.apache.paimon.flink.DataCatalogTable;
import org.apache.paimon.flink.FlinkTableFactory;
import org.apache.paimon.flink.source.DataTableSource;
import org.apache.paimon.table.FileStoreTable;

/** Lets Paimon's factory open a table, then puts Weft's source or sink in front where it helps. */
final class WeftTableFactory extends FlinkTableFactory {

  private final WeftCatalog catalog;

  WeftTableFactory(WeftCatalog catalog) {
    super(catalog);
    this.catalog = catalog;
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context given) {
    String connector =
        given.getCatalogTable().getOptions().getOrDefault(FactoryUtil.CONNECTOR.key(), "paimon");
    if (given.isTemporary() && !connector.equals("paimon")) {
      // When the planner merges two scans of a temporary table, it asks the catalog's factory.
      return new Interceptor().createDynamicTableSource(given);
    }
    Context context = rejoined(given);
    if (checkIsWide(context)) {
      DataTableSource paimon = openWide(context);
      return new WideTableSource((FileStoreTable) paimon.getTable(), paimon.isUnbounded(), context);
    }
    DynamicTableSource source = super.createDynamicTableSource(context);
    // System tables, format tables and data-evolution sources stay wholly Paimon's.
    return source.getClass() == DataTableSource.class
            && source instanceof DataTableSource paimon
            && paimon.getTable() instanceof FileStoreTable table
        ? new WeftTableSource(table, paimon.isUnbounded(), context)
        : source;
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context given) {
    Context context = rejoined(given);
    if (checkIsWide(context)) {
      return new WideTableSink((FileStoreTable) openWide(context).getTable(), context);
    }
    DynamicTableSink sink = super.createDynamicTableSink(context);
    // Paimon's sink does not give up its table, but its source does.
    return super.createDynamicTableSource(context) instanceof DataTableSource paimon
            && paimon.getTable() instanceof FileStoreTable table
            && table.coreOptions().mergeEngine() == MergeEngine.PARTIAL_UPDATE
        ? new PartialUpdateTableSink(table, context)
        : sink;
  }

  /**
   * A compiled plan has only a description of its table. This is the catalog's table with the
   * plan's options, which include its hints, except for those that say how the files lie now.
   */
  private Context rejoined(Context context) {
    ResolvedCatalogTable planned = context.getCatalogTable();
    Map<String, String> options = new HashMap<>(planned.getOptions());
    if (planned.getOrigin() instanceof DataCatalogTable
        || !CatalogTableFactory.IDENTIFIER.equals(options.get(FactoryUtil.CONNECTOR.key()))) {
      return context;
    }
    DataCatalogTable current = declared(context);
    for (String key : List.of(CoreOptions.PATH.key(), CoreOptions.BUCKET.key())) {
      options.compute(key, (_, _) -> current.getOptions().get(key));
    }
    return UncheckedFactory.describing(
        context, new ResolvedCatalogTable(current.copy(options), planned.getResolvedSchema()));
  }

  private static boolean checkIsWide(Context context) {
    var options = context.getCatalogTable().getOptions();
    String name = context.getObjectIdentifier().toObjectPath().getFullName();
    if (options.containsKey(WideLayout.VERSION_KEY)) {
      WideLayout.checkVersion(name, options);
    }
    WeftOptions.check(name, options);
    return WideLayout.isWide(options);
  }

  /** Paimon's source over the stored table, with hints and the session's options applied. */
  private DataTableSource openWide(Context context) {
    return (DataTableSource)
        super.createDynamicTableSource(
            UncheckedFactory.describing(context, WideSchemas.stored(declared(context))));
  }

  private DataCatalogTable declared(Context context) {
    CatalogBaseTable origin = context.getCatalogTable().getOrigin();
    try {
      // CREATE TABLE AS passes the statement's own description of the table.
      if (!(origin instanceof DataCatalogTable)) {
        origin = catalog.getTable(context.getObjectIdentifier().toObjectPath());
      }
    } catch (TableNotExistException e) {
      throw new ValidationException(e.getMessage(), e);
    }
    if (origin instanceof DataCatalogTable table) {
      return table;
    }
    throw new ValidationException(
        "Cannot use 'weft.join' on "
            + context.getObjectIdentifier().asSummaryString()
            + ": it is not an ordinary table. Remove the option.");
  }
}
