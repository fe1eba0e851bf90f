package io.weft.lookup.cache;

import java.nio.file.Path;
import java.time.Clock;
import java.util.List;

/**
 * The TaskManager and job that a lookup runs in.
 *
 * @param job caches are shared within a job only, as they hold its classes and credentials
 * @param limits what the TaskManager's own configuration sets
 */
public record Host(String job, Limits limits, List<Path> temporaryDirectories, Clock clock) {}
