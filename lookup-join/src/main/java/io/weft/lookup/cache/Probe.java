package io.weft.lookup.cache;

import io.weft.core.row.Key;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * A key on its way to the store. Probes are equal if their keys are.
 *
 * @param values the key's columns, as the store takes them; null in a probe that only searches
 */
public record Probe(Key key, @Nullable RowData values) {
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Probe probe && key.equals(probe.key);
  }

  @Override
  public int hashCode() {
    return key.hashCode();
  }
}
