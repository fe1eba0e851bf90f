package io.weft.lookup.cache;

import io.weft.core.feed.ChangedRows;
import io.weft.core.feed.TableCopier;
import io.weft.core.port.ChangeSink;
import io.weft.core.port.Commit;
import io.weft.core.port.Delta;
import io.weft.core.port.SliceReader;
import io.weft.core.port.TableFeed;
import io.weft.core.row.Key;
import io.weft.core.store.Budget;
import io.weft.core.store.RowStore;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The slices of one cut that have been loaded, each in a row store. Any thread may look up. The
 * rest is for one writer at a time.
 */
final class HeldSlices implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HeldSlices.class);

  final SliceReader.Slices cut;

  private final CacheSpec spec;
  private final TableCopier copier;
  private final Map<Key, Slice> slices = new ConcurrentHashMap<>();
  private final ThreadLocal<Function<RowData, Key>> sliceOfKey;
  private final AtomicLong earlierDiskReads = new AtomicLong();

  /** The one slice of a whole cut, which a key finds without its values. */
  private volatile @Nullable Slice whole;

  private static final class Slice {
    final RowStore store;
    volatile long rows;

    /** Set by lookups. A write that is lost only makes the slice look idle for a moment. */
    boolean used;

    long usedMillis;

    /** Whether it has missed a change, or has staged some that were never shown. */
    boolean spoiled;

    @Nullable ChangeSink staging;

    Slice(RowStore store, long now) {
      this.store = store;
      this.rows = store.rows();
      this.usedMillis = now;
    }
  }

  HeldSlices(CacheSpec spec, TableCopier copier, Commit at) throws IOException {
    List<Integer> columns = spec.layout().keyColumns();
    List<Integer> inKey = IntStream.range(0, columns.size()).boxed().toList();
    SliceReader.Slices made = ((SliceReader) spec.reader()).slices(columns, at);
    this.cut = made;
    this.spec = spec;
    this.copier = copier;
    this.sliceOfKey = ThreadLocal.withInitial(() -> made.newFunction(inKey));
  }

  /** The slice of these key values, valid until this thread's next call. */
  Key sliceOf(RowData values) {
    return sliceOfKey.get().apply(values);
  }

  /** Null if the key's slice is not here. */
  @Nullable List<RowData> find(Key key, RowData values) throws IOException {
    Slice slice = cut.isWhole() ? whole : slices.get(sliceOf(values));
    if (slice == null) {
      return null;
    }
    if (!slice.used) {
      slice.used = true;
    }
    return slice.store.find(key);
  }

  /** Loads the slice of these key values, unless it is here. */
  void load(RowData values, Commit at, long now) throws IOException {
    Key id = sliceOf(values).copy();
    if (slices.containsKey(id)) {
      return;
    }
    TableFeed.Snapshot rows = cut.read(values, at);
    List<TableFeed.Part> parts =
        rows.parts().stream().map(part -> cut.isWhole() ? part : only(id::equals, part)).toList();
    RowStore store = copier.load(new TableFeed.Snapshot(at, rows.estimatedRows(), parts)).store();
    store.useSpareMemory();
    Slice slice = new Slice(store, now);
    slices.put(id, slice);
    whole = cut.isWhole() ? slice : null;
  }

  private TableFeed.Part only(Predicate<Key> wanted, TableFeed.Part part) {
    return rows -> {
      Function<RowData, Key> sliceOfRow = cut.newFunction(spec.layout().keyColumns());
      part.read(row -> {
        if (wanted.test(sliceOfRow.apply(row))) {
          rows.accept(row);
        }
      });
    };
  }

  /** Stages a delta's changes, unseen until {@link #show}. A slice that cannot take them spoils. */
  void stage(Delta delta, Budget memory) throws IOException {
    // What is still staged is from a refresh that failed.
    slices.values().forEach(slice -> slice.spoiled |= slice.staging != null);
    if (slices.isEmpty() || delta instanceof Delta.Unchanged) {
      return;
    }
    try (Budget scratch = memory.account()) {
      if (delta instanceof Delta.Upserts upserts) {
        upserts.changes().read(new Stager());
      } else if (delta instanceof Delta.Keys keys) {
        int batch = ChangedRows.reserveBatch(keys, scratch);
        TableFeed.Part held = only(slices::containsKey, keys.keys());
        Delta.Keys ours = new Delta.Keys(keys.commit(), keys.estimatedRows(), held);
        ChangedRows.of(ours, spec.layout().shape(), spec.reader(), batch)
            .changes()
            .read(new Stager());
      } else {
        slices.values().forEach(slice -> slice.spoiled = true);
      }
    }
  }

  private final class Stager implements ChangeSink {
    private final Function<RowData, Key> sliceOfRow = cut.newFunction(spec.layout().keyColumns());

    @Override
    public void upsert(RowData row) throws IOException {
      stage(row, true);
    }

    @Override
    public void delete(RowData row) throws IOException {
      stage(row, false);
    }

    private void stage(RowData row, boolean exists) throws IOException {
      Slice slice = slices.get(sliceOfRow.apply(row));
      if (slice == null || slice.spoiled) {
        return;
      }
      if (slice.staging == null) {
        slice.staging = copier.staging(slice.store);
      }
      try {
        if (exists) {
          slice.staging.upsert(row);
        } else {
          slice.staging.delete(row);
        }
      } catch (Budget.Exceeded e) {
        spoil(slice, e);
      }
    }
  }

  /** Commits the slices one after another, and lets go of those that must be loaded again. */
  void show() {
    slices.forEach((id, slice) -> {
      if (slice.staging != null && !slice.spoiled) {
        slice.staging = null;
        try {
          slice.store.commit();
          slice.rows = slice.store.rows();
          slice.spoiled = slice.store.isWorn();
        } catch (IOException | RuntimeException e) {
          spoil(slice, e);
        }
      }
      if (slice.spoiled) {
        drop(id, slice);
      }
    });
  }

  private void spoil(Slice slice, Exception cause) {
    LOG.info("A slice of {} cannot take its changes, and goes.", spec.feed().name(), cause);
    slice.spoiled = true;
  }

  /** Notes which slices have been used since the last call, and returns the earliest last use. */
  long noteUse(long now) {
    long earliest = now;
    for (Slice slice : slices.values()) {
      if (slice.used) {
        slice.used = false;
        slice.usedMillis = now;
      }
      earliest = Math.min(earliest, slice.usedMillis);
    }
    return earliest;
  }

  /** Lets go of the slices that were last used at this time or before. */
  void evict(long millis) {
    slices.forEach((id, slice) -> {
      if (slice.usedMillis <= millis) {
        drop(id, slice);
      }
    });
  }

  private void drop(Key id, Slice slice) {
    whole = null;
    slices.remove(id);
    earlierDiskReads.addAndGet(slice.store.diskReads());
    slice.store.close();
  }

  int count() {
    return slices.size();
  }

  long rows() {
    return slices.values().stream().mapToLong(slice -> slice.rows).sum();
  }

  long diskReads() {
    return earlierDiskReads.get()
        + slices.values().stream().mapToLong(slice -> slice.store.diskReads()).sum();
  }

  @Override
  public void close() {
    slices.forEach(this::drop);
  }
}
