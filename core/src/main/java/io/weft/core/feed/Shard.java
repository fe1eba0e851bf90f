package io.weft.core.feed;

import io.weft.core.port.Buckets;
import java.io.Serializable;

/** One of {@code count} equal shares of a table's rows, as a {@link Sharding} deals them. */
public record Shard(int index, int count) implements Serializable {
  public static final Shard WHOLE = new Shard(0, 1);

  /** The buckets, of this many, that can hold rows of this shard. */
  Buckets.Range bucketsOf(int buckets) {
    return new Buckets.Range(
        (int) ((long) index * buckets / count), (int) ((((long) index + 1) * buckets - 1) / count));
  }
}
