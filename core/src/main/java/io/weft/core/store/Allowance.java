package io.weft.core.store;

import io.weft.core.option.OptionValues;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One table's part of this TaskManager's budgets. All its shards count against its caps together.
 */
public final class Allowance implements AutoCloseable {
  /** A loading thread holds its files' current row groups, which no budget can count. */
  private static final long HEAP_PER_LOADER = 384 << 20;

  private static final int LOADERS =
      (int)
          Math.max(
              1,
              Math.min(
                  Runtime.getRuntime().availableProcessors(),
                  Runtime.getRuntime().maxMemory() / HEAP_PER_LOADER));
  private static final Semaphore READERS = new Semaphore(LOADERS, true);
  private static final long DEFAULT_DISK = 20L << 30;
  private static final AtomicLong MEMORY_USED = new AtomicLong();
  private static final AtomicLong DISK_USED = new AtomicLong();

  /** By job and table. Guarded by itself, as is the count of users. */
  private static final Map<List<String>, Allowance> OPEN = new HashMap<>();

  private final List<String> identity;
  private final Budget memory;
  private final Budget disk;
  private final List<Path> directories;
  private int users;

  private Allowance(List<String> identity, Limits table, Limits job, Host host) {
    Limits all = host.limits().or(job);
    long heap = Runtime.getRuntime().maxMemory();
    long allMemory = Objects.requireNonNullElse(all.memory(), heap / 4);
    if (allMemory >= heap) {
      throw OptionValues.invalid(
          Limits.MEMORY,
          "it must be less than this TaskManager's heap of " + Budget.describe(heap) + ".");
    }
    long allDisk = Objects.requireNonNullElse(all.disk(), DEFAULT_DISK);
    String directory = table.or(all).directory();
    this.identity = identity;
    this.memory =
        Budget.of("'weft.cache.memory' in Flink's configuration", allMemory, MEMORY_USED)
            .capped(
                "the table's 'weft.cache.memory'",
                Objects.requireNonNullElse(table.memory(), Long.MAX_VALUE));
    this.disk =
        Budget.of("'weft.cache.disk' in Flink's configuration", allDisk, DISK_USED)
            .capped(
                "the table's 'weft.cache.disk'",
                Objects.requireNonNullElse(table.disk(), Long.MAX_VALUE));
    this.directories =
        directory == null ? host.temporaryDirectories() : List.of(Path.of(directory));
  }

  /**
   * Finds or makes the allowance of this name in the host's job. Close it once for each call.
   *
   * @param table the table's caps
   * @param job the limits in the job's configuration, for a TaskManager that sets none
   */
  public static Allowance open(String name, Limits table, Limits job, Host host) {
    synchronized (OPEN) {
      Allowance allowance =
          OPEN.computeIfAbsent(
              List.of(host.job(), name), id -> new Allowance(id, table, job, host));
      allowance.users++;
      return allowance;
    }
  }

  /** Room for one shard. */
  public Room newRoom() {
    directories.forEach(SpillFolder::removeAbandoned);
    return new Room(
        memory.account(),
        disk.account(),
        directories.get(ThreadLocalRandom.current().nextInt(directories.size())),
        Math.min(8, LOADERS),
        READERS);
  }

  /** The memory that all tables of this TaskManager have reserved. */
  public static long memoryUsed() {
    return MEMORY_USED.get();
  }

  /** The local disk that all tables of this TaskManager have reserved. */
  public static long diskUsed() {
    return DISK_USED.get();
  }

  @Override
  public void close() {
    synchronized (OPEN) {
      if (--users == 0) {
        OPEN.remove(identity);
      }
    }
  }
}
