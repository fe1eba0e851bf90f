package io.weft.core.store;

import java.nio.file.Path;

/**
 * Where a row store may put its rows.
 *
 * @param directory gets a folder for each store that spills
 * @param threads how many threads may build a store
 */
public record Room(Budget memory, Budget disk, Path directory, int threads) {}
