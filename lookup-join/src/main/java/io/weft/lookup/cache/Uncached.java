package io.weft.lookup.cache;

import io.weft.core.port.Commit;
import io.weft.core.port.Delta;
import io.weft.core.row.Key;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Keeps nothing: every lookup reads the store's latest commit. */
final class Uncached implements Tier {
  private final StoreReads reads;
  private final int arity;

  Uncached(CacheSpec spec, LoadStats stats) {
    this.reads = new StoreReads(spec, () -> null, () -> {}, stats);
    this.arity = spec.layout().arity();
  }

  @Override
  public @Nullable List<RowData> find(Key key, RowData values) {
    return null;
  }

  @Override
  public CompletableFuture<List<RowData>> fetch(Probe probe) {
    return reads.read(probe).thenApply(answer -> answer.rows(arity));
  }

  @Override
  public @Nullable Commit commit() {
    return null;
  }

  @Override
  public boolean advance(Delta delta) {
    return true;
  }

  @Override
  public long rows() {
    return 0;
  }

  @Override
  public long diskReads() {
    return 0;
  }

  @Override
  public void close() {
    reads.close();
  }
}
