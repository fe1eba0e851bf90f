package io.weft.lookup.cache;

import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * When a lookup is answered.
 *
 * @param waitForMatch how long a probe with no match waits for its row
 * @param maxWaiting how many facts a subtask of a DataStream holds at most
 * @param latest whether a lookup sees all that was committed before its probe arrived
 */
public record Timing(@Nullable Duration waitForMatch, int maxWaiting, boolean latest)
    implements Serializable {}
