package io.weft.sql;

import io.weft.paimon.WideLayout;
import io.weft.sql.module.Interceptor;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.FactoryUtil;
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
  public DynamicTableSource createDynamicTableSource(Context context) {
    String connector =
        context.getCatalogTable().getOptions().getOrDefault(FactoryUtil.CONNECTOR.key(), "paimon");
    if (context.isTemporary() && !connector.equals("paimon")) {
      // When the planner merges two scans of a temporary table, it asks the catalog's factory.
      return new Interceptor().createDynamicTableSource(context);
    }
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
  public DynamicTableSink createDynamicTableSink(Context context) {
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
