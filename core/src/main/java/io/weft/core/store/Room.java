package io.weft.core.store;

import java.nio.file.Path;
import java.util.concurrent.Semaphore;

/**
 * Where a row store may put its rows.
 *
 * @param directory gets a folder for each store that spills
 * @param threads how many threads may build a store
 * @param readers shared by all loads, and held while one reads a part of a table: a reader's
 *     buffers are outside the budgets
 */
public record Room(Budget memory, Budget disk, Path directory, int threads, Semaphore readers) {}
