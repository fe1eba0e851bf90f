package io.weft.sql;

import java.util.Map;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.jspecify.annotations.Nullable;

/** One of {@link FactoryUtil}'s ways to open a table. */
public interface Opener<F, T> {
  T open(
      @Nullable F preferred,
      ObjectIdentifier id,
      ResolvedCatalogTable table,
      Map<String, String> enrichment,
      ReadableConfig config,
      ClassLoader loader,
      boolean temporary);

  /**
   * Opens it with this factory, or else its connector's, and fails with the factory's own error.
   */
  default T open(@Nullable F preferred, DynamicTableFactory.Context table) {
    try {
      return open(
          preferred,
          table.getObjectIdentifier(),
          table.getCatalogTable(),
          table.getEnrichmentOptions(),
          table.getConfiguration(),
          table.getClassLoader(),
          table.isTemporary());
    } catch (ValidationException e) {
      // Flink's wrapper only lists the options.
      throw e.getCause() instanceof RuntimeException reason ? reason : e;
    }
  }
}
