package io.weft.lookup;

import static org.apache.flink.configuration.ConfigOptions.key;

import io.weft.core.store.Limits;
import io.weft.lookup.cache.CacheMode;
import java.time.Duration;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;

/** The {@code weft.*} options of a lookup. {@link Policies} resolves them. */
public final class LookupOptions {
  public static final ConfigOption<CacheMode> CACHE =
      key("weft.cache")
          .enumType(CacheMode.class)
          .noDefaultValue()
          .withDescription(
              "full: a local replica of the projected, filtered table. partial: rows on demand."
                  + " none: always ask the store. auto: full where it fits the budgets, else on"
                  + " demand. The default is auto on Paimon.");

  public static final ConfigOption<Duration> REFRESH_INTERVAL =
      key("weft.refresh-interval")
          .durationType()
          .noDefaultValue()
          .withDescription(
              "How often to look for changes, by default every second. Required where the store"
                  + " has no change feed, and then how often to reload.");

  public static final ConfigOption<Boolean> FOLLOW_LOG =
      key("weft.follow-log")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "PostgreSQL: keeps the cache fresh from logical replication, with a temporary slot.");

  public static final ConfigOption<Duration> MAX_STALENESS =
      key("weft.max-staleness")
          .durationType()
          .defaultValue(Duration.ofMinutes(10))
          .withDescription("Counted from the first failed refresh. After it, lookups fail.");

  public static final ConfigOption<Duration> WAIT_FOR_MATCH =
      key("weft.wait-for-match")
          .durationType()
          .noDefaultValue()
          .withDescription("How long a row with no match waits for its dimension row.");

  public static final ConfigOption<Integer> MAX_WAITING =
      key("weft.wait-for-match.max-rows")
          .intType()
          .defaultValue(250_000)
          .withDescription("How many facts a DataStream's subtask holds before it back-pressures.");

  public static final ConfigOption<Boolean> READ_LATEST =
      key("weft.read-latest")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "Makes a lookup see everything that was committed before its probe arrived.");

  public static final List<ConfigOption<?>> ALL =
      List.of(
          CACHE,
          Limits.MEMORY,
          Limits.DISK,
          Limits.DIRECTORY,
          REFRESH_INTERVAL,
          FOLLOW_LOG,
          MAX_STALENESS,
          WAIT_FOR_MATCH,
          MAX_WAITING,
          READ_LATEST);

  private LookupOptions() {}
}
