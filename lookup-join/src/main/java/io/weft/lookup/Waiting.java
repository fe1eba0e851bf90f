package io.weft.lookup;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to wait for a match, as planned.
 *
 * @param polls whether the store must be asked again and again, as no feed tells of new rows
 * @param keys the keys of all rows, filtered out or not; null where the lookup itself would find
 *     any such row
 * @param keyColumns the probe's columns that {@code keys} takes
 * @param uncached the lookup without its cache, where the store is polled beside one
 */
public record Waiting(
    Duration limit,
    boolean polls,
    @Nullable LookupSpec keys,
    List<Integer> keyColumns,
    @Nullable LookupSpec uncached)
    implements Serializable {}
