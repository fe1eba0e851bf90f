package io.weft.lookup.cache;

import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a partial cache keeps, within its budget. */
public record Retention(
    @Nullable Long maxRows,
    @Nullable Duration expireAfterWrite,
    @Nullable Duration expireAfterAccess,
    boolean cacheMisses)
    implements Serializable {
  static final Retention UNLIMITED = new Retention(null, null, null, true);
}
