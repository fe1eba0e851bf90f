package io.weft.sql;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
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

  /**
   * The table's options. A compiled plan's password gives way to the one that the table has now for
   * the same server and user, so a plan need not hold a real one, and outlives a change of it.
   */
  public static Map<String, String> optionsOf(Context context) {
    Map<String, String> planned = context.getCatalogTable().getOptions();
    Map<String, String> current = context.getEnrichmentOptions();
    String password = current.get("password");
    if (password == null
        || !Stream.of("url", "endpoint", "username")
            .allMatch(key -> Objects.equals(planned.get(key), current.get(key)))) {
      return planned;
    }
    Map<String, String> options = new HashMap<>(planned);
    options.put("password", password);
    return options;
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
