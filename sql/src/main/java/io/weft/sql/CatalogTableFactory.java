package io.weft.sql;

import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;

/**
 * The connector that the tables of a {@code weft-paimon} catalog name. It leads back to the catalog
 * where Flink does not ask that: in a compiled plan, and when a module is loaded.
 *
 * <p>Flink loads this class in every job, with or without Paimon, so it names no Paimon type.
 */
public final class CatalogTableFactory extends UncheckedFactory {
  static final String IDENTIFIER = "weft-paimon";

  /** By name, under the class loader that only their session has. Guarded by itself. */
  private static final Map<ClassLoader, Map<String, WeakReference<Catalog>>> CATALOGS =
      new WeakHashMap<>();

  static void register(ClassLoader session, String name, Catalog catalog) {
    synchronized (CATALOGS) {
      CATALOGS
          .computeIfAbsent(session, _ -> new HashMap<>())
          .put(name, new WeakReference<>(catalog));
    }
  }

  @Override
  public String factoryIdentifier() {
    return IDENTIFIER;
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    return ((DynamicTableSourceFactory) catalogOf(context).getFactory().orElseThrow())
        .createDynamicTableSource(context);
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    return ((DynamicTableSinkFactory) catalogOf(context).getFactory().orElseThrow())
        .createDynamicTableSink(context);
  }

  private static Catalog catalogOf(Context context) {
    WeakReference<Catalog> known;
    synchronized (CATALOGS) {
      known =
          CATALOGS
              .getOrDefault(context.getClassLoader(), Map.of())
              .get(context.getObjectIdentifier().getCatalogName());
    }
    Catalog catalog = known == null || context.isTemporary() ? null : known.get();
    if (catalog == null) {
      throw new ValidationException(
          String.format(
              "Cannot open %s: 'connector' = '%s' is only for the tables of a catalog of that type. Create the catalog first, or name another connector.",
              context.getObjectIdentifier().asSummaryString(), IDENTIFIER));
    }
    return catalog;
  }
}
