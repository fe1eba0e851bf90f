package io.weft.lookup.cache;

import io.weft.core.feed.Shard;
import io.weft.core.store.Budget;
import io.weft.core.store.Room;
import io.weft.core.store.SpillFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** The caches of this TaskManager, and the budgets that they share. */
public final class Caches {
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

  /** By job and fingerprint. Guarded by itself. */
  private static final Map<List<String>, Table> TABLES = new HashMap<>();

  private Caches() {}

  /** The shards of one table, which count against its caps together. */
  private record Table(Budget memory, Budget disk, Map<Shard, Shared> shards) {}

  private static final class Shared {
    final Cache cache;
    int users;

    Shared(Cache cache) {
      this.cache = cache;
    }
  }

  /** A subtask's hold on a cache, which goes with its last holder. */
  public static final class Lease implements AutoCloseable {
    private final List<String> identity;
    private final Table table;
    private final Shard shard;
    private final Shared shared;
    private boolean closed;

    private Lease(List<String> identity, Table table, Shard shard, Shared shared) {
      this.identity = identity;
      this.table = table;
      this.shard = shard;
      this.shared = shared;
      shared.users++;
    }

    public Cache cache() {
      return shared.cache;
    }

    @Override
    public void close() {
      synchronized (TABLES) {
        if (closed) {
          return;
        }
        closed = true;
        if (--shared.users > 0) {
          return;
        }
        table.shards.remove(shard);
        if (table.shards.isEmpty()) {
          TABLES.remove(identity);
        }
      }
      shared.cache.close();
    }
  }

  /** Finds or starts a cache, and waits until it holds the store's current commit. */
  public static Lease attach(CacheSpec spec, String fingerprint, Shard shard, Host host)
      throws IOException, InterruptedException {
    List<String> identity = List.of(host.job(), fingerprint);
    Lease lease;
    synchronized (TABLES) {
      Table table = TABLES.computeIfAbsent(identity, unused -> newTable(spec.policy(), host));
      Shared shared =
          table.shards.computeIfAbsent(
              shard,
              unused ->
                  new Shared(
                      new Cache(spec, shard, room(table, spec.policy(), host), host.clock())));
      lease = new Lease(identity, table, shard, shared);
    }
    try {
      lease.cache().awaitCurrent();
      return lease;
    } catch (IOException | InterruptedException | RuntimeException e) {
      lease.close();
      throw e;
    }
  }

  /** The memory that all caches of this TaskManager have reserved. */
  public static long memoryUsed() {
    return MEMORY_USED.get();
  }

  /** The local disk that all caches of this TaskManager have reserved. */
  public static long diskUsed() {
    return DISK_USED.get();
  }

  private static Table newTable(CachePolicy policy, Host host) {
    Limits all = host.limits().or(policy.job());
    long memory = Objects.requireNonNullElse(all.memory(), Runtime.getRuntime().maxMemory() / 4);
    long disk = Objects.requireNonNullElse(all.disk(), DEFAULT_DISK);
    return new Table(
        Budget.of("'weft.cache.memory' in Flink's configuration", memory, MEMORY_USED)
            .capped(
                "the table's 'weft.cache.memory'",
                Objects.requireNonNullElse(policy.table().memory(), Long.MAX_VALUE)),
        Budget.of("'weft.cache.disk' in Flink's configuration", disk, DISK_USED)
            .capped(
                "the table's 'weft.cache.disk'",
                Objects.requireNonNullElse(policy.table().disk(), Long.MAX_VALUE)),
        new HashMap<>());
  }

  private static Room room(Table table, CachePolicy policy, Host host) {
    String configured = policy.table().or(host.limits()).or(policy.job()).directory();
    List<Path> directories =
        configured == null ? host.temporaryDirectories() : List.of(Path.of(configured));
    directories.forEach(SpillFolder::removeAbandoned);

    return new Room(
        table.memory.account(),
        table.disk.account(),
        directories.get(ThreadLocalRandom.current().nextInt(directories.size())),
        Math.min(8, LOADERS),
        READERS);
  }
}
