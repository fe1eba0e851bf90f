package io.weft.lookup.cache;

import io.weft.core.feed.Shard;
import io.weft.core.store.Allowance;
import io.weft.core.store.Host;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The caches of this TaskManager. */
public final class Caches {
  /** By job and fingerprint. Guarded by itself. */
  private static final Map<List<String>, Table> TABLES = new HashMap<>();

  private Caches() {}

  /** The shards of one table, which count against its caps together. */
  private record Table(Allowance allowance, Map<Shard, Shared> shards) {}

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
          table.allowance.close();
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
      Table table =
          TABLES.computeIfAbsent(
              identity,
              _ ->
                  new Table(
                      Allowance.open(fingerprint, spec.policy().table(), spec.policy().job(), host),
                      new HashMap<>()));
      Shared shared =
          table.shards.computeIfAbsent(
              shard,
              _ -> new Shared(new Cache(spec, shard, table.allowance.newRoom(), host.clock())));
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
}
