package io.weft.lookup.stream;

import java.io.Serializable;
import java.time.Duration;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * How a stream's facts change.
 *
 * @param identity tells a fact from all others, and is the same in each of its changes
 * @param retention how long after its last change a fact's answer is kept; null for ever
 */
public record Changes<F>(
    KeySelector<F, ?> identity, KeySelector<F, RowKind> kind, @Nullable Duration retention)
    implements Serializable {}
