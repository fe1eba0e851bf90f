package io.weft.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One of Weft's contenders, as {@code --api} and {@code --cache} choose them.
 *
 * @param cache null for the workload's own choice
 */
record Variant(String name, Api api, @Nullable Cache cache) {
  /** The values of {@code weft.cache}. */
  enum Cache {
    FULL,
    PARTIAL,
    NONE,
    AUTO;

    boolean asksTheStore() {
      return this == PARTIAL || this == NONE;
    }

    String option() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A name tells only what sets the variants apart, so a single one is {@code weft}. */
  static List<Variant> all(Settings settings) {
    List<Variant> variants = new ArrayList<>();
    for (Api api : settings.apis) {
      String name =
          settings.apis.size() == 1 ? "weft" : "weft-" + api.name().toLowerCase(Locale.ROOT);
      if (settings.caches.isEmpty()) {
        variants.add(new Variant(name, api, null));
      }
      for (Cache cache : settings.caches) {
        variants.add(
            new Variant(
                settings.caches.size() == 1 ? name : name + "-" + cache.option(), api, cache));
      }
    }
    return variants;
  }

  /** The floor of SQL, which the peers need, and that of each other interface in use. */
  static List<Contender> floors(Settings settings, BiFunction<Arena, Api, Trial> setup) {
    return Stream.concat(Stream.of(Api.SQL), settings.apis.stream())
        .distinct()
        .map(api -> new Contender(api.floor(), Contender.FLOOR, arena -> setup.apply(arena, api)))
        .toList();
  }

  static List<Contender> contenders(Settings settings, BiFunction<Arena, Variant, Trial> setup) {
    return all(settings).stream()
        .map(v -> new Contender(v.name, Contender.WEFT, v.api, arena -> setup.apply(arena, v)))
        .toList();
  }
}
