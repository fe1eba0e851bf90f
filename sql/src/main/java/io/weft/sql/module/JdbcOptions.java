package io.weft.sql.module;

import io.weft.sink.DirectWriter;
import io.weft.sql.postgres.PostgresFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.table.connector.source.lookup.LookupOptions;
import org.apache.flink.table.factories.FactoryUtil;

/** What the options of Flink's JDBC connector mean to Weft. */
final class JdbcOptions {
  static final String CONNECTOR = "jdbc";
  private static final String FETCH_SIZE = "scan.fetch-size";

  /** These also leave out the rows beyond their bounds, in a scan but not in a lookup. */
  private static final String PARTITIONING = "scan.partition.";

  /** They tune what Weft does another way, and change no result. */
  private static final List<String> WITHOUT_EFFECT =
      List.of(
          "driver",
          "sink.max-retries",
          "sink.buffer-flush.interval",
          "scan.auto-commit",
          "filter.handling.policy");

  private JdbcOptions() {}

  static boolean isJdbc(Map<String, String> options) {
    return CONNECTOR.equals(options.get(FactoryUtil.CONNECTOR.key()));
  }

  static boolean isPostgresTable(Map<String, String> options) {
    return isJdbc(options)
        && options.getOrDefault("url", "").startsWith("jdbc:postgresql:")
        // The connector pastes the name into its SQL, so it may be a subquery.
        && !options.getOrDefault("table-name", "").strip().startsWith("(");
  }

  /**
   * The same table for {@code weft-postgres}.
   *
   * @param scanned whether that is to scan it too, and so must refuse the bounds of a scan
   */
  static Map<String, String> forPostgres(Map<String, String> given, boolean scanned) {
    Map<String, String> options = withFlinkCache(given);
    options.put(FactoryUtil.CONNECTOR.key(), PostgresFactory.IDENTIFIER);
    options
        .keySet()
        .removeIf(
            key -> WITHOUT_EFFECT.contains(key) || (!scanned && key.startsWith(PARTITIONING)));
    // To the connector, zero means no bound.
    options.remove(FETCH_SIZE, "0");
    options.remove(DirectWriter.MAX_ROWS.key(), "0");
    return options;
  }

  /** Makes a scan read all rows with one statement, which sees one commit, and a few at a time. */
  static void fitToLoads(Map<String, String> options) {
    options.keySet().removeIf(key -> key.startsWith(PARTITIONING));
    String url = options.getOrDefault("url", "");
    // By default, drivers hold a whole result in memory. MySQL's own streams only for this size,
    // and PostgreSQL's only in a transaction.
    boolean mySql =
        url.startsWith("jdbc:mysql:")
            && options.getOrDefault("driver", "com.mysql.").startsWith("com.mysql.");
    options.putIfAbsent(FETCH_SIZE, Integer.toString(mySql ? Integer.MIN_VALUE : 1000));
    if (url.startsWith("jdbc:postgresql:")) {
      options.putIfAbsent("scan.auto-commit", "false");
    }
  }

  /** The same options, with the connector's older ones for its cache as Flink spells them. */
  static Map<String, String> withFlinkCache(Map<String, String> given) {
    Map<String, String> options = new HashMap<>(given);
    String rows = options.remove("lookup.cache.max-rows");
    String life = options.remove("lookup.cache.ttl");
    String misses = options.remove("lookup.cache.caching-missing-key");
    // As in the connector, the newer options win, and the older cache needs a positive size.
    if (rows != null
        && !rows.strip().matches("-.*|0+")
        && !options.containsKey(LookupOptions.CACHE_TYPE.key())) {
      options.put(LookupOptions.CACHE_TYPE.key(), LookupOptions.LookupCacheType.PARTIAL.name());
      options.put(LookupOptions.PARTIAL_CACHE_MAX_ROWS.key(), rows);
      options.put(
          LookupOptions.PARTIAL_CACHE_EXPIRE_AFTER_WRITE.key(),
          Objects.requireNonNullElse(life, "10 s"));
      options.put(
          LookupOptions.PARTIAL_CACHE_CACHE_MISSING_KEY.key(),
          Objects.requireNonNullElse(misses, "true"));
    }
    return options;
  }
}
