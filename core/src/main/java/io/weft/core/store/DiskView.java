package io.weft.core.store;

import io.weft.core.row.Key;
import io.weft.core.row.KeyFormat;
import io.weft.core.row.PackedRows;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Consumer;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Snapshot;

/**
 * One commit of a store on disk: the loaded rows, under a snapshot of the changes since. Native
 * handles and mappings must outlive their use, so readers register, and {@link #close} waits for
 * them. A reader never waits: it is turned away, to the next view.
 */
final class DiskView implements AutoCloseable {
  /** Counts the store's commits. */
  final int commit;

  private final LoadedRows loaded;
  private final RocksDB changes;
  private final Snapshot snapshot;
  private final ReadOptions options;
  private final StampedLock readers = new StampedLock();

  DiskView(LoadedRows loaded, RocksDB changes, int commit) {
    this.loaded = loaded;
    this.changes = changes;
    this.commit = commit;
    this.snapshot = changes.getSnapshot();
    this.options = new ReadOptions().setSnapshot(snapshot).setPrefixSameAsStart(true);
  }

  /** Registers a reader, and returns the stamp to {@link #leave} with, or 0 if this is closed. */
  long enter() {
    return readers.tryReadLock();
  }

  void leave(long stamp) {
    readers.unlockRead(stamp);
  }

  /**
   * The key's rows, packed for {@link HotRows}. For a reader that has entered.
   *
   * @param joinKey null if {@code key} is the primary key
   * @param changed false if the key is known to have no changes
   */
  byte[] read(Key key, @Nullable KeyFormat joinKey, int arity, boolean changed) throws IOException {
    loaded.warm(key.hash());
    try {
      PackedRows rows = new PackedRows(HotRows.header(key));
      if (joinKey == null) {
        readOne(key, changed, rows);
      } else {
        BinaryRowData row = new BinaryRowData(arity);
        Key found = new Key();
        readMembers(
            DiskKeys.joinHashOf(key.hash()),
            changed,
            value -> {
              row.pointTo(MemorySegmentFactory.wrap(value), 0, value.length);
              if (joinKey.encode(row, found) && found.equals(key)) {
                rows.add(ByteBuffer.wrap(value), 0, value.length);
              }
            });
      }
      return rows.toArray();
    } catch (RocksDBException e) {
      throw Rocks.failure(e);
    }
  }

  private void readOne(Key key, boolean changed, PackedRows rows) throws RocksDBException {
    byte[] diskKey = DiskKeys.unique(key);
    byte[] row = changed ? changes.get(options, diskKey) : null;
    if (row == null) {
      loaded.find(
          diskKey, (bytes, at, keyLength, length) -> rows.add(bytes, at + keyLength, length));
    } else if (row.length > 0) {
      rows.add(ByteBuffer.wrap(row), 0, row.length);
    }
  }

  /** Delivers the rows of all join keys with this hash. */
  private void readMembers(int joinHash, boolean changed, Consumer<byte[]> rows)
      throws RocksDBException {
    Map<ByteBuffer, byte[]> newer = changed ? changedMembers(joinHash) : Map.of();
    long group = DiskKeys.groupOf(joinHash);
    loaded.scan(
        group,
        group | Integer.toUnsignedLong(-1),
        (bytes, at, keyLength, length) -> {
          if (!DiskKeys.isLocator(keyLength)
              && (newer.isEmpty() || !newer.containsKey(bytes.slice(at, keyLength)))) {
            rows.accept(LoadedRows.copy(bytes, at + keyLength, length));
          }
        });
    newer.values().stream().filter(row -> row.length > 0).forEach(rows);
  }

  private Map<ByteBuffer, byte[]> changedMembers(int joinHash) throws RocksDBException {
    Map<ByteBuffer, byte[]> members = new HashMap<>();
    try (RocksIterator entries = changes.newIterator(options)) {
      for (entries.seek(DiskKeys.firstMember(joinHash)); entries.isValid(); entries.next()) {
        byte[] key = entries.key();
        if (!DiskKeys.isLocator(key.length)) {
          members.put(ByteBuffer.wrap(key), entries.value());
        }
      }
      entries.status();
    }
    return members;
  }

  @Override
  public void close() {
    readers.asWriteLock().lock();
    options.close();
    changes.releaseSnapshot(snapshot);
  }
}
