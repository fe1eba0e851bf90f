package io.weft.lookup;

import io.weft.lookup.cache.CacheSpec;
import java.io.Serializable;
import java.util.List;

/**
 * A planned lookup.
 *
 * @param joinColumns the selected columns that a probe has values for, in the probe's order
 * @param shuffled whether probes are dealt to subtasks by a {@link ShardPartitioner}
 */
public record LookupSpec(
    CacheSpec cache, String fingerprint, List<Integer> joinColumns, boolean shuffled)
    implements Serializable {

  /** Whether answers come from a replica, so that an asynchronous call would only add cost. */
  public boolean isLocal() {
    return cache.policy().mode().replicates();
  }
}
