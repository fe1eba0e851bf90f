package io.weft.sql.module;

import io.weft.lookup.LookupOptions;
import io.weft.lookup.Policies;
import io.weft.sql.WeftOptions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.FactoryUtil;

/**
 * The options of another connector's table, divided between Weft and that connector.
 *
 * @param all in Flink's spelling, where the connector has an older one
 */
record ForeignOptions(Map<String, String> all) {
  static ForeignOptions of(DynamicTableFactory.Context context) {
    String name = context.getObjectIdentifier().asSummaryString();
    Map<String, String> given = context.getCatalogTable().getOptions();
    WeftOptions.check(name, given);
    for (String key : given.keySet()) {
      if (key.startsWith("weft.") && !isAmong(key, LookupOptions.ALL)) {
        throw new ValidationException(
            String.format(
                "Cannot use option '%s' on %s: with the connector '%s', Weft serves only lookups. Remove it, or use Paimon, PostgreSQL or Hologres.",
                key, name, given.get(FactoryUtil.CONNECTOR.key())));
      }
    }
    return new ForeignOptions(
        JdbcOptions.isJdbc(given) ? JdbcOptions.withFlinkCache(given) : given);
  }

  /** Without those of the cache, so that the connector keeps no second one. */
  Map<String, String> forConnector() {
    Map<String, String> options = new HashMap<>(all);
    options
        .keySet()
        .removeIf(key -> isAmong(key, LookupOptions.ALL) || isAmong(key, Policies.FLINK_OPTIONS));
    return options;
  }

  /** Those with which the connector fills a cache. */
  Map<String, String> forCache() {
    Map<String, String> options = forConnector();
    if (JdbcOptions.isJdbc(options)) {
      JdbcOptions.fitToLoads(options);
    }
    return options;
  }

  private static boolean isAmong(String key, List<ConfigOption<?>> options) {
    return options.stream().anyMatch(option -> option.key().equals(key));
  }
}
