package io.weft.lookup;

import static io.weft.core.option.OptionValues.atLeast;
import static io.weft.core.option.OptionValues.get;
import static io.weft.core.option.OptionValues.invalid;
import static io.weft.core.option.OptionValues.positive;
import static org.apache.flink.table.connector.source.lookup.LookupOptions.CACHE_TYPE;
import static org.apache.flink.table.connector.source.lookup.LookupOptions.FULL_CACHE_PERIODIC_RELOAD_INTERVAL;
import static org.apache.flink.table.connector.source.lookup.LookupOptions.FULL_CACHE_PERIODIC_RELOAD_SCHEDULE_MODE;
import static org.apache.flink.table.connector.source.lookup.LookupOptions.FULL_CACHE_RELOAD_STRATEGY;
import static org.apache.flink.table.connector.source.lookup.LookupOptions.FULL_CACHE_TIMED_RELOAD_INTERVAL_IN_DAYS;
import static org.apache.flink.table.connector.source.lookup.LookupOptions.FULL_CACHE_TIMED_RELOAD_ISO_TIME;
import static org.apache.flink.table.connector.source.lookup.LookupOptions.MAX_RETRIES;
import static org.apache.flink.table.connector.source.lookup.LookupOptions.PARTIAL_CACHE_CACHE_MISSING_KEY;
import static org.apache.flink.table.connector.source.lookup.LookupOptions.PARTIAL_CACHE_EXPIRE_AFTER_ACCESS;
import static org.apache.flink.table.connector.source.lookup.LookupOptions.PARTIAL_CACHE_EXPIRE_AFTER_WRITE;
import static org.apache.flink.table.connector.source.lookup.LookupOptions.PARTIAL_CACHE_MAX_ROWS;

import io.weft.core.option.OptionValues;
import io.weft.core.store.Limits;
import io.weft.lookup.cache.CacheMode;
import io.weft.lookup.cache.CachePolicy;
import io.weft.lookup.cache.Retention;
import io.weft.lookup.cache.Schedule;
import io.weft.lookup.cache.Timing;
import java.time.Duration;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.source.lookup.LookupOptions.ReloadStrategy;
import org.apache.flink.table.connector.source.lookup.cache.trigger.PeriodicCacheReloadTrigger.ScheduleMode;

/** Resolves a table's options. Flink's {@code lookup.*} ones apply where no {@code weft.*} does. */
public final class Policies {
  /** Those of Flink's lookup options that are read here. */
  public static final List<ConfigOption<?>> FLINK_OPTIONS =
      List.of(
          CACHE_TYPE,
          MAX_RETRIES,
          PARTIAL_CACHE_MAX_ROWS,
          PARTIAL_CACHE_EXPIRE_AFTER_WRITE,
          PARTIAL_CACHE_EXPIRE_AFTER_ACCESS,
          PARTIAL_CACHE_CACHE_MISSING_KEY,
          FULL_CACHE_RELOAD_STRATEGY,
          FULL_CACHE_PERIODIC_RELOAD_INTERVAL,
          FULL_CACHE_PERIODIC_RELOAD_SCHEDULE_MODE,
          FULL_CACHE_TIMED_RELOAD_ISO_TIME,
          FULL_CACHE_TIMED_RELOAD_INTERVAL_IN_DAYS);

  private static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(1);

  private static final Duration LOG_INTERVAL = Duration.ofMillis(200);

  private Policies() {}

  /**
   * Resolves and checks the options.
   *
   * @param usualMode the store's default for {@code weft.cache}
   * @param followsChanges whether the store has a change feed
   */
  public static CachePolicy of(
      ReadableConfig table, ReadableConfig job, CacheMode usualMode, boolean followsChanges) {
    CacheMode mode =
        get(table, LookupOptions.CACHE)
            .or(() -> get(table, CACHE_TYPE).map(type -> CacheMode.valueOf(type.name())))
            .orElse(usualMode);
    Optional<Duration> interval = positive(table, LookupOptions.REFRESH_INTERVAL);
    Optional<Duration> afterWrite = positive(table, PARTIAL_CACHE_EXPIRE_AFTER_WRITE);
    Optional<Duration> afterAccess = positive(table, PARTIAL_CACHE_EXPIRE_AFTER_ACCESS);
    Optional<Long> maxRows = atLeast(table, PARTIAL_CACHE_MAX_ROWS, 0L);
    Schedule schedule;
    if (mode == CacheMode.NONE) {
      schedule = new Schedule.Never();
    } else if (mode == CacheMode.PARTIAL && !followsChanges) {
      schedule = new Schedule.Never();
      afterWrite = interval.isPresent() ? interval : afterWrite;
      if (afterWrite.isEmpty() && afterAccess.isEmpty() && maxRows.isEmpty()) {
        throw needsInterval(mode);
      }
    } else {
      schedule =
          interval
              .<Schedule>map(Schedule.FixedDelay::new)
              .or(() -> mode.replicates() ? flinkSchedule(table) : Optional.empty())
              .or(() ->
                  Optional.of(new Schedule.FixedDelay(usualInterval(table)))
                      .filter(s -> followsChanges))
              .orElseThrow(() -> needsInterval(mode));
    }
    return new CachePolicy(
        mode,
        Limits.of(table),
        Limits.of(job),
        schedule,
        get(table, LookupOptions.MAX_STALENESS)
            .map(OptionValues::finite)
            .orElse(LookupOptions.MAX_STALENESS.defaultValue()),
        new Retention(
            maxRows.orElse(null),
            afterWrite.orElse(null),
            afterAccess.orElse(null),
            get(table, PARTIAL_CACHE_CACHE_MISSING_KEY).orElse(true)),
        atLeast(table, MAX_RETRIES, 0).orElse(MAX_RETRIES.defaultValue()),
        timing(table, mode, followsChanges));
  }

  private static Timing timing(ReadableConfig table, CacheMode mode, boolean followsChanges) {
    // With no cache, every lookup reads the latest commit anyway.
    boolean latest = get(table, LookupOptions.READ_LATEST).orElse(false) && mode != CacheMode.NONE;
    if (latest && !followsChanges) {
      throw invalid(
          LookupOptions.READ_LATEST,
          "with no change feed, the cache would be read anew for each batch. Set 'weft.cache' = 'none', or follow the log.");
    }
    return new Timing(
        positive(table, LookupOptions.WAIT_FOR_MATCH).orElse(null),
        atLeast(table, LookupOptions.MAX_WAITING, 1)
            .orElse(LookupOptions.MAX_WAITING.defaultValue()),
        latest);
  }

  private static Duration usualInterval(ReadableConfig table) {
    return get(table, LookupOptions.FOLLOW_LOG).orElse(false) ? LOG_INTERVAL : DEFAULT_INTERVAL;
  }

  private static Optional<Schedule> flinkSchedule(ReadableConfig table) {
    if (get(table, FULL_CACHE_RELOAD_STRATEGY).orElse(null) == ReloadStrategy.TIMED) {
      return Optional.of(daily(table));
    }
    boolean fixedRate =
        get(table, FULL_CACHE_PERIODIC_RELOAD_SCHEDULE_MODE).orElse(null)
            == ScheduleMode.FIXED_RATE;
    return positive(table, FULL_CACHE_PERIODIC_RELOAD_INTERVAL)
        .map(every -> fixedRate ? new Schedule.FixedRate(every) : new Schedule.FixedDelay(every));
  }

  private static Schedule daily(ReadableConfig table) {
    String text = get(table, FULL_CACHE_TIMED_RELOAD_ISO_TIME).orElse("");
    try {
      TemporalAccessor time = DateTimeFormatter.ISO_TIME.parse(text);
      return new Schedule.Daily(
          LocalTime.from(time),
          time.query(TemporalQueries.offset()),
          atLeast(table, FULL_CACHE_TIMED_RELOAD_INTERVAL_IN_DAYS, 1).orElse(1));
    } catch (DateTimeParseException e) {
      throw invalid(
          FULL_CACHE_TIMED_RELOAD_ISO_TIME, "'" + text + "' is no time such as '10:15Z'.");
    }
  }

  private static ValidationException needsInterval(CacheMode mode) {
    return new ValidationException(
        String.format(
            Locale.ROOT,
            "Cannot use '%s'='%s' without '%s': the store has no change feed, so the cache would"
                + " never be refreshed.",
            LookupOptions.CACHE.key(),
            mode,
            LookupOptions.REFRESH_INTERVAL.key()));
  }
}
