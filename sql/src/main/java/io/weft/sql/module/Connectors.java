package io.weft.sql.module;

import io.weft.sql.Opener;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory.Context;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FactoryUtil;

/** Opens a table with its own connector, as Flink does without a module. */
final class Connectors {
  private Connectors() {}

  static DynamicTableSource source(Context context) {
    return open(context, DynamicTableSourceFactory.class, FactoryUtil::createDynamicTableSource);
  }

  /** The source of a table that has no {@code weft.*} option. */
  static DynamicTableSource untouched(Context context) {
    try {
      return source(context);
    } catch (RuntimeException e) {
      if (context.isTemporary() || !PlannerStep.REOPENING.isRunning()) {
        throw e;
      }
      throw new ValidationException(
          "Cannot open "
              + context.getObjectIdentifier().asSummaryString()
              + " by its options. While a module is loaded, Flink does not ask the catalog for a compiled plan's table."
              + " If this one needs its catalog, run UNLOAD MODULE weft first.",
          e);
    }
  }

  static DynamicTableSink sink(Context context) {
    return open(context, DynamicTableSinkFactory.class, FactoryUtil::createDynamicTableSink);
  }

  /** Those of the options that their connector knows. */
  static Map<String, String> known(Map<String, String> options, ClassLoader loader) {
    String key = FactoryUtil.CONNECTOR.key();
    Factory factory =
        FactoryUtil.discoverFactory(loader, DynamicTableSourceFactory.class, options.get(key));
    Map<String, String> known = new HashMap<>(options);
    known
        .keySet()
        .retainAll(
            Stream.of(
                    Set.<ConfigOption<?>>of(FactoryUtil.CONNECTOR),
                    factory.requiredOptions(),
                    factory.optionalOptions())
                .flatMap(Set::stream)
                .map(ConfigOption::key)
                .toList());
    return known;
  }

  /**
   * For a compiled plan's table, the planner asks a module even before the table's catalog, which
   * no factory can reach. Most catalogs' tables name a connector that does the same. Paimon's have
   * one, but do not name it.
   */
  private static <F extends Factory, T> T open(
      Context context, Class<F> kind, Opener<F, T> opener) {
    ResolvedCatalogTable table = context.getCatalogTable();
    boolean paimon =
        !table.getOptions().containsKey(FactoryUtil.CONNECTOR.key())
            && table.getOrigin().getClass().getName().startsWith("org.apache.paimon.");
    return opener.open(
        paimon ? FactoryUtil.discoverFactory(context.getClassLoader(), kind, "paimon") : null,
        context);
  }
}
