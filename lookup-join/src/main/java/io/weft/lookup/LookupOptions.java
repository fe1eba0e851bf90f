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
              "`full` keeps a local copy of the table, `partial` the rows that were asked for, and `none` nothing. `auto` is `full` where that fits the budgets, else `partial`. The default is `auto` on Paimon, and `none` elsewhere.");

  public static final ConfigOption<Duration> REFRESH_INTERVAL =
      key("weft.refresh-interval")
          .durationType()
          .noDefaultValue()
          .withDescription(
              "How often a cache looks for changes: by default `1 s`, or `200 ms` with `weft.follow-log`. Where the store has no change feed, it is how often to read again, and has no default.");

  public static final ConfigOption<Boolean> FOLLOW_LOG =
      key("weft.follow-log")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "On PostgreSQL, keeps the cache fresh from logical replication, with a temporary slot.");

  public static final ConfigOption<Duration> MAX_STALENESS =
      key("weft.max-staleness")
          .durationType()
          .defaultValue(Duration.ofMinutes(10))
          .withDescription(
              "How long lookups keep the last version after the first failed refresh, or during one that hangs. Then they fail.");

  public static final ConfigOption<Duration> WAIT_FOR_MATCH =
      key("weft.wait-for-match")
          .durationType()
          .noDefaultValue()
          .withDescription(
              "How long an input row with no match waits for its dimension row. By default it does not.");

  public static final ConfigOption<Integer> MAX_WAITING =
      key("weft.wait-for-match.max-rows")
          .intType()
          .defaultValue(250_000)
          .withDescription(
              "In DataStream, how many input rows a subtask holds before it back-pressures.");

  public static final ConfigOption<Boolean> READ_LATEST =
      key("weft.read-latest")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "Makes a lookup see everything that was committed before its input row arrived.");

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
