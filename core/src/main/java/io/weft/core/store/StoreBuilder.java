package io.weft.core.store;

import io.weft.core.row.Key;
import java.io.IOException;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Builds a {@link RowStore} from rows with distinct primary keys, which several threads may bring.
 * Any call may throw {@link Budget.Exceeded}.
 */
public interface StoreBuilder extends AutoCloseable {

  static StoreBuilder inMemory(StoreLayout layout, Room room) {
    return new HeapBuilder(layout, room);
  }

  static StoreBuilder onDisk(StoreLayout layout, Room room) throws IOException {
    return new DiskBuilder(layout, room, DiskBuilder.FILE_BYTES);
  }

  /** Roughly the memory for rows that take {@code bytes} with their primary keys. */
  static long memoryFor(StoreLayout layout, long rows, long bytes) {
    return HeapStore.bytesFor(layout, rows, bytes + rows * Page.recordSize(0, 0));
  }

  /** Roughly the disk for rows that take {@code bytes} with their primary keys. */
  static long diskFor(StoreLayout layout, long rows, long bytes) {
    return bytes + rows * (layout.isUnique() ? 10 : 44) + 2 * DiskStore.METADATA_BYTES;
  }

  /** One thread's way in. */
  interface Writer {
    /** Takes what {@link RowStore#put} takes. */
    void add(Key id, BinaryRowData row) throws IOException;

    void finish() throws IOException;
  }

  Writer newWriter();

  /** Called once, after every writer has finished. The store is the caller's to close. */
  RowStore build() throws IOException;

  /** Frees everything, unless a store was built. */
  @Override
  void close();
}
