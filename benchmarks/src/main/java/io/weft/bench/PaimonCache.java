package io.weft.bench;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** The modes of Paimon's lookup, and the options that make each its fastest. */
enum PaimonCache {
  AUTO,
  FULL,
  MEMORY;

  /** The side of all modes together. */
  static final String ANY = "Paimon";

  String side() {
    return ANY + "'s " + name();
  }

  String contender() {
    return "paimon-" + name().toLowerCase(Locale.ROOT);
  }

  /** With room for the whole table in memory, and no compression to undo. */
  Map<String, String> roomy(Settings settings) {
    Map<String, String> options = new HashMap<>();
    options.put("lookup.cache", name());
    options.put("lookup.cache-max-memory-size", "1 gb");
    options.put("lookup.cache-spill-compression", "none");
    options.put("lookup.cache.bloom.filter.enabled", String.valueOf(settings.misses > 0));
    // A non-key join gives half of this to the rows.
    options.put("lookup.cache-rows", String.valueOf(2L * settings.rows));
    return options;
  }

  /**
   * With a block cache and a row cache that fit {@code bytes} together. Only FULL has a row cache,
   * and only skewed probes repay it. A row is charged its binary size, and none of its objects.
   */
  Map<String, String> within(Settings settings, long bytes, int rowBytes) {
    boolean hotRows = this == FULL && settings.probes == Probes.Distribution.ZIPF;
    long forRows = hotRows ? bytes * 3 / 4 : 0;
    Map<String, String> options = roomy(settings);
    options.put("lookup.cache-rows", String.valueOf(forRows / rowBytes));
    options.put("lookup.cache-max-memory-size", (bytes - forRows) + " b");
    // One pool, so that data blocks get whatever the indexes leave.
    options.put("lookup.cache.high-priority-pool-ratio", "0");
    // AUTO reads a page for each miss, by default of 64 kb. FULL's blocks are this small already.
    options.put("cache-page-size", "4 kb");
    return options;
  }
}
