package io.weft.core.store;

import io.weft.core.row.Key;
import io.weft.core.row.KeyFormat;
import io.weft.core.row.PackedRows;
import java.io.IOException;
import java.util.concurrent.locks.StampedLock;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Snapshot;

/**
 * One commit of a store on disk. Native handles must outlive their use, so readers register, and
 * {@link #close} waits for them. A reader never waits: it is turned away, to the next view.
 */
final class DiskView implements AutoCloseable {
  private static final int USUAL_ROW_BYTES = 256;

  /** Counts the store's commits. */
  final int commit;

  private final RocksDB db;
  private final Snapshot snapshot;
  private final ReadOptions options;
  private final StampedLock readers = new StampedLock();

  DiskView(RocksDB db, int commit) {
    this.db = db;
    this.commit = commit;
    this.snapshot = db.getSnapshot();
    this.options = new ReadOptions().setSnapshot(snapshot).setPrefixSameAsStart(true);
  }

  /**
   * The key's rows, packed for {@link HotRows}, or null if this view is closed.
   *
   * @param joinKey null if {@code key} is the primary key
   */
  byte @Nullable [] read(Key key, @Nullable KeyFormat joinKey, int arity) throws IOException {
    long stamp = readers.tryReadLock();
    if (stamp == 0) {
      return null;
    }
    try {
      PackedRows rows = new PackedRows(HotRows.header(key));
      if (joinKey == null) {
        readOne(key, rows);
      } else {
        readMembers(key, joinKey, arity, rows);
      }
      return rows.toArray();
    } catch (RocksDBException e) {
      throw Rocks.failure(e);
    } finally {
      readers.unlockRead(stamp);
    }
  }

  private void readOne(Key key, PackedRows rows) throws RocksDBException {
    byte[] diskKey = DiskKeys.unique(key);
    byte[] row = new byte[USUAL_ROW_BYTES];
    int length = db.get(options, diskKey, row);
    if (length > row.length) {
      row = db.get(options, diskKey);
    }
    if (length != RocksDB.NOT_FOUND) {
      rows.add(row, 0, length);
    }
  }

  private void readMembers(Key key, KeyFormat joinKey, int arity, PackedRows rows)
      throws RocksDBException {
    int joinHash = DiskKeys.joinHashOf(key.hash());
    BinaryRowData row = new BinaryRowData(arity);
    Key found = new Key();
    try (RocksIterator entries = db.newIterator(options)) {
      for (entries.seek(DiskKeys.firstMember(joinHash)); entries.isValid(); entries.next()) {
        if (!DiskKeys.isLocator(entries.key().length)) {
          byte[] value = entries.value();
          row.pointTo(MemorySegmentFactory.wrap(value), 0, value.length);
          if (joinKey.encode(row, found) && found.equals(key)) {
            rows.add(value, 0, value.length);
          }
        }
      }
      entries.status();
    }
  }

  @Override
  public void close() {
    readers.asWriteLock().lock();
    options.close();
    db.releaseSnapshot(snapshot);
  }
}
