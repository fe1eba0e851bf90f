package io.weft.core.store;

import io.weft.core.row.Bytes;
import io.weft.core.row.Key;
import io.weft.core.row.KeyFormat;
import io.weft.core.row.PackedRows;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;

/**
 * Rows in RocksDB, behind a key filter and a cache of hot rows. The writer changes the database at
 * once; readers use the snapshot of the last commit.
 */
final class DiskStore implements RowStore {
  /** What a write buffer adds to an entry. */
  private static final int ENTRY_OVERHEAD = 40;

  /** RocksDB's manifest, options and log. */
  private static final long METADATA_BYTES = 2 << 20;

  private final Rocks rocks;
  private final KeyFilter filter;
  private final DiskEntries entries;
  private final WriteOptions writing;
  private final @Nullable KeyFormat joinKey;
  private final int arity;
  private final boolean hasIdentity;
  private final long loadedKeys;
  private final LongAdder reads = new LongAdder();
  private volatile HotRows hot = new HotRows(0, 0);
  private volatile DiskView view;
  private volatile boolean closed;
  private long rows;
  private long addedKeys;
  private long bufferedBytes;

  DiskStore(
      StoreLayout layout,
      Rocks rocks,
      KeyFilter filter,
      AtomicLong rowNumbers,
      long rows,
      long keys)
      throws IOException {
    this.rocks = rocks;
    this.filter = filter;
    this.entries = new DiskEntries(layout, rowNumbers);
    this.writing = rocks.own(new WriteOptions().setDisableWAL(true));
    this.joinKey = layout.isUnique() ? null : layout.joinKey();
    this.arity = layout.arity();
    this.hasIdentity = layout.hasIdentity();
    this.rows = rows;
    this.loadedKeys = keys;
    reserveDisk(0);
    // Ingested rows have sequence number 0. While a snapshot has that number too, a compaction
    // takes them for overwritten and drops them. One write moves the number on.
    delete(new byte[Integer.BYTES]);
    this.view = new DiskView(rocks.db, 1);
  }

  /** The disk for files of this size, and a running compaction. */
  static long withRoomToCompact(long bytes) {
    return bytes + Math.min(bytes, Rocks.COMPACTION_BYTES) + METADATA_BYTES;
  }

  @Override
  public @Nullable List<RowData> find(Key key) throws IOException {
    while (!closed) {
      DiskView seen = view;
      if (!filter.mayContain(key.hash())) {
        return Collections.emptyList();
      }
      HotRows cache = hot;
      int header = HotRows.header(key);
      byte[] packed = cache.get(key, seen.commit);
      if (packed == null) {
        packed = seen.read(key, joinKey, arity);
        if (packed == null) {
          continue;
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
      retire(id, joinKey != null);
    }
    long hash = entries.write(id, row, this::write);
    rows++;
    addedKeys += filter.add(hash) ? 0 : 1;
    hot.change(hash, view.commit + 1);
  }

  @Override
  public void remove(Key id) throws IOException {
    retire(id, true);
  }

  /**
   * @param delete false if the row's entry is about to be overwritten
   */
  private void retire(Key id, boolean delete) throws IOException {
    if (joinKey == null && !filter.mayContain(id.hash())) {
      return;
    }
    try {
      byte[] key = joinKey == null ? DiskKeys.unique(id) : DiskKeys.locator(id);
      byte[] value = rocks.db.get(key);
      if (value == null) {
        return;
      }
      rows--;
      long hash = id.hash();
      if (joinKey != null) {
        int joinHash = Bytes.getInt(value, 0);
        hash = DiskKeys.groupOf(joinHash);
        delete(DiskKeys.member(joinHash, id));
      }
      if (delete) {
        delete(key);
      }
      hot.change(hash, view.commit + 1);
    } catch (RocksDBException e) {
      throw Rocks.failure(e);
    }
  }

  private void delete(byte[] key) throws IOException {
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
      reserveDisk(entryBytes);
    }
    bufferedBytes += entryBytes;
  }

  /** Reserves for the files, the next write buffer, and the compactions that it may set off. */
  private void reserveDisk(long firstEntryBytes) {
    long next = Math.max(firstEntryBytes, rocks.writeBufferBytes);
    rocks.disk.reserve(withRoomToCompact(rocks.fileBytes() + next) - rocks.disk.used());
  }

  @Override
  public void commit() {
    DiskView old = view;
    view = new DiskView(rocks.db, old.commit + 1);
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

  /** The filter was sized for the first keys, and forgets none. */
  @Override
  public boolean isWorn() {
    return addedKeys > loadedKeys + 1024;
  }

  @Override
  public void useSpareMemory() {
    long bytes = rocks.memory.freeForResident();
    long fileBytes = rocks.fileBytes();
    long granted = rocks.memory.reserveShare(1, 0, Math.min(bytes * 2 / 3, 2 * fileBytes));
    hot = new HotRows(granted, fileBytes / Math.max(1, loadedKeys));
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
