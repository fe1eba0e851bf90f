package io.weft.core.store;

import io.weft.core.row.Bytes;
import io.weft.core.row.Key;
import io.weft.core.row.KeyFormat;
import io.weft.core.row.PackedRows;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;

/**
 * Rows on disk, behind a key filter and a cache of hot rows.
 *
 * <p>The rows of the load lie in mapped files, and every change since in RocksDB, where an empty
 * value covers a loaded entry that was removed. A read through RocksDB costs several times one of a
 * mapped file, so a second filter keeps unchanged keys away from it. The writer changes the
 * database at once; readers use the snapshot of the last commit.
 */
final class DiskStore implements RowStore {
  /** RocksDB's manifest, options and log. */
  static final long METADATA_BYTES = 2 << 20;

  /** What a write buffer adds to an entry. */
  private static final int ENTRY_OVERHEAD = 40;

  private static final byte[] REMOVED = new byte[0];

  private final Rocks rocks;
  private final LoadedRows loaded;
  private final KeyFilter present;
  private final KeyFilter changed;
  private final DiskEntries entries;
  private final WriteOptions writing;
  private final @Nullable KeyFormat joinKey;
  private final int arity;
  private final boolean hasIdentity;
  private final LongAdder reads = new LongAdder();
  private volatile HotRows hot = new HotRows(0, 0);
  private volatile DiskView view;
  private volatile boolean closed;
  private long rows;
  private long bufferedBytes;
  private long changeBytes;

  DiskStore(
      StoreLayout layout,
      Rocks rocks,
      LoadedRows loaded,
      KeyFilter present,
      AtomicLong rowNumbers) {
    this.rocks = rocks;
    this.loaded = loaded;
    this.present = present;
    this.changed = new KeyFilter(loaded.keys / 8, layout.isUnique(), rocks.memory);
    this.entries = new DiskEntries(layout, rowNumbers);
    this.writing = rocks.own(new WriteOptions().setDisableWAL(true));
    this.joinKey = layout.isUnique() ? null : layout.joinKey();
    this.arity = layout.arity();
    this.hasIdentity = layout.hasIdentity();
    this.rows = loaded.rows;
    reserveDisk(0);
    this.view = new DiskView(loaded, rocks.db, 1);
  }

  @Override
  public @Nullable List<RowData> find(Key key) throws IOException {
    while (!closed) {
      DiskView seen = view;
      HotRows cache = hot;
      int header = HotRows.header(key);
      byte[] packed = cache.get(key, seen.commit);
      if (packed == null) {
        // Entering is a fence. After it, the waits for the filters and for the file can overlap.
        long stamp = seen.enter();
        if (stamp == 0) {
          continue;
        }
        try {
          if (!present.mayContain(key.hash())) {
            return Collections.emptyList();
          }
          packed = seen.read(key, joinKey, arity, changed.mayContain(key.hash()));
        } finally {
          seen.leave(stamp);
        }
        reads.increment();
        if (packed.length > header) {
          cache.offer(key, seen.commit, packed);
        }
      }
      return PackedRows.unpack(packed, header, arity);
    }
    return null;
  }

  @Override
  public void put(Key id, BinaryRowData row) throws IOException {
    if (hasIdentity) {
      retire(id, false);
    }
    long hash = entries.write(id, row, this::write);
    rows++;
    present.add(hash);
    change(hash);
  }

  @Override
  public @Nullable BinaryRowData get(Key id) throws IOException {
    if (!present.mayContain(id.hash())) {
      return null;
    }
    byte[] key = DiskKeys.unique(id);
    byte[] newer = changed.mayContain(id.hash()) ? changeOf(key) : null;
    byte[] value = newer == null ? loaded.get(key) : newer;
    if (value == null || value.length == 0) {
      return null;
    }
    BinaryRowData row = new BinaryRowData(arity);
    row.pointTo(MemorySegmentFactory.wrap(value), 0, value.length);
    return row;
  }

  @Override
  public void remove(Key id) throws IOException {
    retire(id, true);
  }

  /**
   * Takes out the row with this primary key.
   *
   * @param forGood false if the entry under that key is about to be overwritten
   */
  private void retire(Key id, boolean forGood) throws IOException {
    if (joinKey == null && !present.mayContain(id.hash())) {
      return;
    }
    byte[] key = joinKey == null ? DiskKeys.unique(id) : DiskKeys.locator(id);
    byte[] first = loaded.get(key);
    byte[] newer = changeOf(key);
    byte[] value = newer == null ? first : newer;
    if (value == null || value.length == 0) {
      return;
    }
    rows--;
    long hash = id.hash();
    if (joinKey != null) {
      int joinHash = Bytes.getInt(value, 0);
      hash = DiskKeys.groupOf(joinHash);
      remove(DiskKeys.member(joinHash, id), Arrays.equals(first, value));
    }
    if (forGood) {
      remove(key, first != null);
    }
    change(hash);
  }

  private byte @Nullable [] changeOf(byte[] key) throws IOException {
    try {
      return rocks.db.get(key);
    } catch (RocksDBException e) {
      throw Rocks.failure(e);
    }
  }

  private void change(long hash) {
    changed.add(hash);
    hot.change(hash, view.commit + 1);
  }

  /** A loaded entry must be covered. Any other goes, and RocksDB reclaims its space. */
  private void remove(byte[] key, boolean isLoaded) throws IOException {
    if (isLoaded) {
      write(key, REMOVED, 0);
      return;
    }
    willWrite(key.length);
    try {
      rocks.db.delete(writing, key);
    } catch (RocksDBException e) {
      throw Rocks.failure(e);
    }
  }

  private void write(byte[] key, byte[] value, int length) throws IOException {
    willWrite(key.length + length);
    try {
      rocks.db.put(writing, key, 0, key.length, value, 0, length);
    } catch (RocksDBException e) {
      throw Rocks.failure(e);
    }
  }

  /** Settles RocksDB's files before each write buffer fills, so that their size is known. */
  private void willWrite(int bytes) throws IOException {
    int entryBytes = bytes + ENTRY_OVERHEAD;
    if (bufferedBytes + entryBytes > rocks.writeBufferBytes * 3 / 4) {
      rocks.settle();
      bufferedBytes = 0;
      changeBytes = rocks.fileBytes();
      reserveDisk(entryBytes);
    }
    bufferedBytes += entryBytes;
  }

  /** Reserves for the files, the next write buffer, and the compactions that it may set off. */
  private void reserveDisk(long firstEntryBytes) {
    long changes = changeBytes + Math.max(firstEntryBytes, rocks.writeBufferBytes);
    long needed =
        loaded.bytes + changes + Math.min(changes, Rocks.COMPACTION_BYTES) + METADATA_BYTES;
    rocks.disk.reserve(needed - rocks.disk.used());
  }

  @Override
  public void commit() {
    DiskView old = view;
    view = new DiskView(loaded, rocks.db, old.commit + 1);
    old.close();
  }

  @Override
  public long rows() {
    return rows;
  }

  @Override
  public boolean isSpilled() {
    return true;
  }

  @Override
  public long diskReads() {
    return reads.sum();
  }

  /** Loaded rows keep their space when they are replaced, and the filters forget no key. */
  @Override
  public boolean isWorn() {
    return changeBytes > loaded.bytes / 2 + METADATA_BYTES || rows < loaded.rows / 2;
  }

  @Override
  public void useSpareMemory() {
    long most = Math.min(rocks.memory.freeForResident() * 2 / 3, 2 * loaded.bytes);
    hot =
        new HotRows(rocks.memory.reserveShare(1, 0, most), loaded.bytes / Math.max(1, loaded.keys));
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      view.close();
      hot = new HotRows(0, 0);
      rocks.close();
    }
  }
}
