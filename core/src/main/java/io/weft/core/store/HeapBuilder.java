package io.weft.core.store;

import io.weft.core.row.Key;
import io.weft.core.row.RowEncoder;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Lets each thread fill pages of its own, then indexes them once, at the right size. */
final class HeapBuilder implements StoreBuilder {
  private final HeapStore store;
  private final AtomicLong rows = new AtomicLong();
  private final int threads;
  private boolean built;

  HeapBuilder(StoreLayout layout, Room room) {
    store = new HeapStore(layout, room.memory());
    threads = room.threads();
  }

  @Override
  public Writer newWriter() {
    Arena.Tail tail = store.arena().newTail();
    return new Writer() {
      private long added;

      @Override
      public void add(Key id, BinaryRowData row) {
        tail.append(id, RowEncoder.bytesOf(row), 0, row.getSizeInBytes());
        added++;
      }

      @Override
      public void finish() {
        rows.addAndGet(added);
      }
    };
  }

  @Override
  public RowStore build() throws IOException {
    store.index(rows.get(), threads);
    built = true;
    return store;
  }

  @Override
  public void close() {
    if (!built) {
      store.close();
    }
  }
}
