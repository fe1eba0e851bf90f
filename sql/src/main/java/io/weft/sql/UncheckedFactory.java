package io.weft.sql;

import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;

/**
 * A factory whose tables check their own options, so that an error can name the nearest valid one.
 */
public abstract class UncheckedFactory
    implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  protected static Map<String, String> optionsOf(Context context) {
    return context.getCatalogTable().getOptions();
  }

  /** The same context for another description of the table. */
  protected static Context describing(Context context, ResolvedCatalogTable table) {
    return new FactoryUtil.DefaultDynamicTableContext(
        context.getObjectIdentifier(),
        table,
        context.getEnrichmentOptions(),
        context.getConfiguration(),
        context.getClassLoader(),
        context.isTemporary());
  }
}
