package io.weft.clickhouse.write;

import java.util.Locale;

/** How rows are dealt to shards. */
public enum Routing {
  HASH,
  ROUND_ROBIN,
  RANDOM;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
