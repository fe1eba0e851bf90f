package io.weft.core.store;

import io.weft.core.row.Key;
import io.weft.core.row.KeyFormat;
import io.weft.core.row.RowEncoder;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Turns a row into the entries that {@link DiskKeys} describes. One per thread. */
final class DiskEntries {
  private final boolean unique;
  private final boolean hasIdentity;
  private final KeyFormat joinKey;
  private final AtomicLong rowNumbers;
  private final Key key = new Key();

  /** Takes an entry whose value is the first {@code length} bytes of the array. */
  interface Sink {
    void put(byte[] key, byte[] value, int length) throws IOException;
  }

  /**
   * @param rowNumbers identify the rows of a table that has no primary key
   */
  DiskEntries(StoreLayout layout, AtomicLong rowNumbers) {
    this.unique = layout.isUnique();
    this.hasIdentity = layout.hasIdentity();
    this.joinKey = layout.joinKey();
    this.rowNumbers = rowNumbers;
  }

  /** Writes the row's entries, and returns the hash of the key that finds it. */
  long write(Key id, BinaryRowData row, Sink sink) throws IOException {
    if (unique) {
      sink.put(DiskKeys.unique(id), RowEncoder.bytesOf(row), row.getSizeInBytes());
      return id.hash();
    }
    joinKey.encode(row, key);
    long hash = key.hash();
    int joinHash = DiskKeys.joinHashOf(hash);
    if (hasIdentity) {
      sink.put(DiskKeys.locator(id), DiskKeys.locatorValue(joinHash), Integer.BYTES);
    } else {
      key.clear();
      key.add(rowNumbers.getAndIncrement());
    }
    byte[] member = DiskKeys.member(joinHash, hasIdentity ? id : key);
    sink.put(member, RowEncoder.bytesOf(row), row.getSizeInBytes());
    return hash;
  }
}
