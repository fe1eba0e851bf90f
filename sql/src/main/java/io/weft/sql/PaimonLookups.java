package io.weft.sql;

import io.weft.lookup.Dimension;
import io.weft.lookup.LookupOptions;
import io.weft.lookup.Policies;
import io.weft.lookup.cache.CacheMode;
import io.weft.paimon.WideLayout;
import io.weft.paimon.read.PaimonQuery;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.flink.FlinkConnectorOptions;
import org.apache.paimon.table.FileStoreTable;

/** Plans lookups in a Paimon table, where Paimon's own lookup options keep their meaning. */
final class PaimonLookups {
  private static final String PAIMON_CACHE = FlinkConnectorOptions.LOOKUP_CACHE_MODE.key();

  private PaimonLookups() {}

  /** A lookup in only the compacted files, or in files not yet in a bucket, stays Paimon's. */
  static boolean serves(FileStoreTable table) {
    return WideLayout.isWide(table.options())
        || (table.coreOptions().startupMode() != CoreOptions.StartupMode.COMPACTED_FULL
            && !Boolean.parseBoolean(table.options().get("postpone.merge-on-read")));
  }

  /** Plans the table as a dimension. */
  static Dimension dimension(
      FileStoreTable table,
      int[][] paths,
      List<ResolvedExpression> filters,
      DynamicTableFactory.Context context) {
    if (!serves(table)) {
      throw new ValidationException(
          "Cannot look up in "
              + table.fullName()
              + ": with 'scan.mode' = 'compacted-full' or 'postpone.merge-on-read', lookups are"
              + " Paimon's. Unset the option, or use a SQL lookup join.");
    }
    Configuration options = options(table, context);
    String blacklist = FlinkConnectorOptions.LOOKUP_REFRESH_TIME_PERIODS_BLACKLIST.key();
    if (options.containsKey(blacklist) && options.get(LookupOptions.READ_LATEST)) {
      throw new ValidationException(
          String.format(
              "Cannot use 'weft.read-latest' on %s: '%s' stops its refreshes. Unset one.",
              table.fullName(), blacklist));
    }
    PaimonQuery query = new PaimonQuery(table, paths, filters);
    return new Dimension(
        query.feed(),
        query.keyReader(),
        Policies.of(options, context.getConfiguration(), CacheMode.AUTO, true),
        filters,
        query::applies,
        columns ->
            dimension(
                table,
                columns.stream().map(column -> paths[column]).toArray(int[][]::new),
                List.of(),
                context));
  }

  /** The table's options, with Paimon's spellings turned into those that {@link Policies} reads. */
  static Configuration options(FileStoreTable table, DynamicTableFactory.Context context) {
    Map<String, String> options = new HashMap<>(table.options());
    // Paimon lays the job's whole configuration over the table's options, but the job's budgets do
    // not replace the table's caps.
    Map<String, String> declared = context.getCatalogTable().getOptions();
    LookupOptions.ALL.stream()
        .map(ConfigOption::key)
        .filter(declared::containsKey)
        .forEach(key -> options.put(key, declared.get(key)));

    switch (options.getOrDefault(PAIMON_CACHE, "").toUpperCase(Locale.ROOT)) {
      case "AUTO" -> options.remove(PAIMON_CACHE);
      case "MEMORY" -> options.put(PAIMON_CACHE, "FULL");
      default -> {}
    }
    if (options.keySet().stream().noneMatch(key -> key.startsWith("lookup.full-cache."))) {
      Stream.of(
              CoreOptions.LOOKUP_CONTINUOUS_DISCOVERY_INTERVAL.key(),
              CoreOptions.CONTINUOUS_DISCOVERY_INTERVAL.key())
          .filter(options::containsKey)
          .forEach(
              key -> options.putIfAbsent(LookupOptions.REFRESH_INTERVAL.key(), options.get(key)));
    }
    return Configuration.fromMap(options);
  }
}
