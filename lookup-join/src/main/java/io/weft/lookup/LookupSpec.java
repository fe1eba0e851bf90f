package io.weft.lookup;

import io.weft.lookup.cache.CacheSpec;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A planned lookup.
 *
 * @param joinColumns the selected columns that a probe has values for, in the probe's order
 * @param shuffled whether probes are dealt to subtasks by a {@link ShardPartitioner}
 * @param waiting null unless a probe waits for a match
 */
public record LookupSpec(
    ShippedSpec shipped, List<Integer> joinColumns, boolean shuffled, @Nullable Waiting waiting)
    implements Serializable {

  public CacheSpec cache() {
    return shipped.get();
  }

  RowType probeType() {
    return new RowType(
        joinColumns.stream().map(cache().layout().shape().type().getFields()::get).toList());
  }

  /** Whether answers come from a replica, so that an asynchronous call would only add cost. */
  public boolean isLocal() {
    return cache().policy().mode().replicates();
  }
}
