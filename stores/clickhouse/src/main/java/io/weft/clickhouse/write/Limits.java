package io.weft.clickhouse.write;

import java.io.Serializable;
import java.time.Duration;

/**
 * What bounds a subtask's batches.
 *
 * @param bytes over all shards
 * @param interval zero for none
 * @param partitions the most that one batch may touch where its token must be remembered
 */
public record Limits(int rows, long bytes, Duration interval, int retries, int partitions)
    implements Serializable {}
