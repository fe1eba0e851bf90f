package io.weft.lookup.cache;

import java.util.Locale;

/** The values of {@code weft.cache}. */
public enum CacheMode {
  /** A replica where it fits the budgets, else on demand. */
  AUTO,
  /** A local replica of the projected, filtered table. */
  FULL,
  /** Rows on demand. */
  PARTIAL,
  /** Always ask the store. */
  NONE;

  /** Whether lookups start out on a replica, where every answer is local. */
  public boolean replicates() {
    return this == AUTO || this == FULL;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
