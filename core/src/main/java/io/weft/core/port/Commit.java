package io.weft.core.port;

import java.io.Serializable;

/**
 * One state of a table.
 *
 * @param id rises with each commit, for as long as the table is not replaced or rolled back
 * @param identity tells this commit from another with the same id; only its store reads it
 * @param timeMillis when it was made, or seen where the store does not say
 */
public record Commit(long id, String identity, long timeMillis) implements Serializable {}
