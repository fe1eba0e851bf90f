package io.weft.lookup.cache;

import io.weft.core.store.Limits;
import java.io.Serializable;
import java.time.Duration;

/**
 * A lookup's options, resolved.
 *
 * @param table the caps of this table
 * @param job the limits in the job's configuration, for a TaskManager that sets none
 * @param maxRetries how often a failed read is repeated before a waiting lookup fails
 */
public record CachePolicy(
    CacheMode mode,
    Limits table,
    Limits job,
    Schedule schedule,
    Duration maxStaleness,
    Retention retention,
    int maxRetries,
    Timing timing)
    implements Serializable {

  /** The same with no cache. */
  public CachePolicy uncached() {
    return new CachePolicy(
        CacheMode.NONE,
        table,
        job,
        new Schedule.Never(),
        maxStaleness,
        retention,
        maxRetries,
        timing);
  }
}
