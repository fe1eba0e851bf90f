package io.weft.lookup;

import static org.apache.flink.configuration.ConfigOptions.key;

import io.weft.lookup.cache.CacheMode;
import java.time.Duration;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.MemorySize;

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

  public static final ConfigOption<MemorySize> MEMORY =
      key("weft.cache.memory")
          .memoryType()
          .noDefaultValue()
          .withDescription(
              "Beyond it, rows spill. In Flink's configuration it bounds all caches of a"
                  + " TaskManager together, by default to a quarter of the heap. On a table it caps"
                  + " that table.");

  public static final ConfigOption<MemorySize> DISK =
      key("weft.cache.disk")
          .memoryType()
          .noDefaultValue()
          .withDescription("The same for local disk, by default 20 gb for a TaskManager.");

  public static final ConfigOption<String> DIRECTORY =
      key("weft.cache.dir")
          .stringType()
          .noDefaultValue()
          .withDescription("Where rows spill. The default is Flink's temporary directories.");

  public static final ConfigOption<Duration> REFRESH_INTERVAL =
      key("weft.refresh-interval")
          .durationType()
          .noDefaultValue()
          .withDescription(
              "How often to look for changes, by default every second. Required where the store"
                  + " has no change feed, and then how often to reload.");

  public static final ConfigOption<Duration> MAX_STALENESS =
      key("weft.max-staleness")
          .durationType()
          .defaultValue(Duration.ofMinutes(10))
          .withDescription("Counted from the first failed refresh. After it, lookups fail.");

  public static final List<ConfigOption<?>> ALL =
      List.of(CACHE, MEMORY, DISK, DIRECTORY, REFRESH_INTERVAL, MAX_STALENESS);

  private LookupOptions() {}
}
