package io.weft.lookup.cache;

import io.weft.core.feed.ChangedRows;
import io.weft.core.feed.TableCopier;
import io.weft.core.port.Commit;
import io.weft.core.port.Delta;
import io.weft.core.port.TableFeed;
import io.weft.core.row.Key;
import io.weft.core.store.Budget;
import io.weft.core.store.Finds;
import io.weft.core.store.RowStore;
import io.weft.core.store.StoreBuilder;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A whole shard of the table in a local row store. */
final class Replica implements Tier {
  private static final Logger LOG = LoggerFactory.getLogger(Replica.class);

  /** Fewer changes than this are applied, however small the table. */
  private static final int SMALL_BACKLOG = 100_000;

  private final CacheSpec spec;
  private final TableCopier copier;
  private final Budget memory;
  private final RowStore store;
  private final double bytesPerRow;
  private volatile Commit commit;
  private volatile long rows;
  private long tableRows;
  private boolean spoiled;
  private boolean worn;

  Replica(CacheSpec spec, TableCopier copier, Budget memory, TableFeed.Snapshot snapshot)
      throws IOException {
    TableCopier.Copy copy = copier.load(snapshot);
    this.spec = spec;
    this.copier = copier;
    this.memory = memory;
    this.store = copy.store();
    this.bytesPerRow = copy.bytesPerRow();
    this.commit = snapshot.commit();
    this.rows = store.rows();
    this.tableRows = snapshot.estimatedRows();
  }

  @Override
  public @Nullable List<RowData> find(Key key, RowData values) throws IOException {
    return store.find(key);
  }

  @Override
  public boolean gainsFromBatches() {
    return store.gainsFromBatches();
  }

  @Override
  public void findAll(Finds finds) {
    store.findAll(finds);
  }

  @Override
  public @Nullable CompletableFuture<List<RowData>> fetch(Probe probe) {
    return null;
  }

  @Override
  public Commit commit() {
    return commit;
  }

  @Override
  public boolean advance(Delta delta) throws IOException {
    if (spoiled) {
      return false;
    }
    try {
      return switch (delta) {
        case Delta.Upserts upserts -> !isBacklog(upserts.estimatedRows(), 2) && apply(upserts);
        case Delta.Keys keys -> !isBacklog(keys.estimatedRows(), 8) && readBack(keys);
        case Delta.Reset reset -> {
          LOG.info("{} must be loaded again: {}.", spec.feed().name(), reset.reason());
          yield false;
        }
        case Delta.Unchanged _ -> {
          commit = delta.commit();
          yield true;
        }
      };
    } catch (Budget.Exceeded e) {
      LOG.info("{} has outgrown {}.", spec.feed().name(), e.getMessage());
      return false;
    }
  }

  /** Whether loading the table again is quicker than applying this many changes. */
  private boolean isBacklog(long changes, int costInRowsLoaded) {
    return changes > SMALL_BACKLOG && changes * costInRowsLoaded > Math.max(rows, tableRows);
  }

  private boolean readBack(Delta.Keys keys) throws IOException {
    try (Budget scratch = memory.account()) {
      int batch = ChangedRows.reserveBatch(keys, scratch);
      // A batch of scattered keys can cost as much as reading the table.
      return keys.estimatedRows() / batch < 4
          && apply(ChangedRows.of(keys, spec.layout().shape(), spec.reader(), batch));
    }
  }

  private boolean apply(Delta.Upserts upserts) throws IOException {
    spoiled = true;
    copier.apply(upserts, store);
    spoiled = false;
    commit = upserts.commit();
    tableRows += store.rows() - rows;
    rows = store.rows();
    return true;
  }

  /** True once, when loading the table again would reclaim much. */
  boolean becameWorn() {
    boolean before = worn;
    worn = store.isWorn() || before;
    return worn && !before;
  }

  boolean isSpilled() {
    return store.isSpilled();
  }

  /** Whether these rows would fit in the memory that is free now, with some to spare. */
  boolean wouldFitInMemory() {
    long needed = StoreBuilder.memoryFor(spec.layout(), rows, (long) (rows * bytesPerRow));
    return needed + needed / 8 < memory.freeForResident();
  }

  void useSpareMemory() {
    store.useSpareMemory();
  }

  @Override
  public long rows() {
    return rows;
  }

  @Override
  public long diskReads() {
    return store.diskReads();
  }

  @Override
  public void close() {
    store.close();
  }
}
