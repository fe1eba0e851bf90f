package io.weft.paimon.sort;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.ChannelWriterOutputView;
import org.apache.paimon.memory.MemorySegment;
import org.apache.paimon.memory.MemorySegmentPool;
import org.apache.paimon.types.RowType;
import org.jspecify.annotations.Nullable;

/** Entries in pages of Paimon's pool. */
final class Pages {

  /** Bounds the depth of the sort's recursion. */
  private static final int MOST_KEY_BYTES = 512;

  /** How many entries are fetched from memory together. */
  private static final int BATCH = 32;

  private static final int CACHE_LINE = 64;

  private final RowType keyType;
  private final MemorySegmentPool pool;
  private final int pageSize;
  private final int pageBits;

  /** Each in an array of its own, as a row wants it. */
  private final List<MemorySegment[]> pages = new ArrayList<>();

  /** Where each entry starts, as if the pages were one. */
  private int[] addresses = {};

  private int count;
  private int free;

  /** Only keeps the compiler from dropping the loads that fetch entries. */
  @SuppressWarnings("UnusedVariable")
  private int fetched;

  Pages(RowType keyType, MemorySegmentPool pool) {
    this.keyType = keyType;
    this.pool = pool;
    pageSize = pool.pageSize();
    pageBits = Integer.numberOfTrailingZeros(pageSize);
  }

  /** Whether it could {@link #add} such an entry, given a free page. */
  boolean takes(BinaryRow key, InternalRow value) {
    return key.getSizeInBytes() <= MOST_KEY_BYTES && Entry.size(key, value) <= pageSize;
  }

  /** False if the pool has no page for it. */
  boolean add(long sequence, BinaryRow key, InternalRow value) {
    int size = Entry.size(key, value);
    if (size > free && !addPage()) {
      return false;
    }
    int at = pageSize - free;
    Entry.write(pages.get(pages.size() - 1)[0], at, sequence, key, value);
    if (count == addresses.length) {
      addresses = Arrays.copyOf(addresses, Math.max(BATCH, 2 * count));
    }
    addresses[count++] = ((pages.size() - 1) << pageBits) + at;
    free -= size;
    return true;
  }

  private boolean addPage() {
    MemorySegment page = bytes() + pageSize > Integer.MAX_VALUE ? null : pool.nextSegment();
    if (page == null) {
      return false;
    }
    pages.add(new MemorySegment[] {page});
    free = pageSize;
    return true;
  }

  /** Sorts the entries, and hands them to a run that lasts until the next change. */
  Run sorted() {
    sort();
    return new Run() {
      private int index;

      @Override
      public @Nullable Entry next(Entry spare) {
        if (index == count) {
          return null;
        }
        int address = address(index++);
        MemorySegment page = page(address)[0];
        int size = Entry.sizeAt(page, offset(address));
        page.get(offset(address), spare.room(size), 0, size);
        return spare.decode();
      }
    };
  }

  /** Sorts the entries, and writes each after its size. */
  void writeSorted(ChannelWriterOutputView out) throws IOException {
    sort();
    for (int i = 0; i < count; i++) {
      int address = address(i);
      MemorySegment page = page(address)[0];
      int size = Entry.sizeAt(page, offset(address));
      out.writeInt(size);
      out.write(page, offset(address), size);
    }
  }

  private void sort() {
    BinaryRow key = new BinaryRow(keyType.getFieldCount());
    KeySort.sort(
        keyType, addresses, count, address -> Entry.keyAt(page(address), offset(address), key));
  }

  /** In key order every entry misses the processor's cache. In a tight loop the misses overlap. */
  private int address(int index) {
    if (index % BATCH == 0) {
      for (int i = index, end = Math.min(index + BATCH, count); i < end; i++) {
        MemorySegment page = page(addresses[i])[0];
        for (int line = 0; line < 3; line++) {
          fetched += page.get(Math.min(offset(addresses[i]) + line * CACHE_LINE, pageSize - 1));
        }
      }
    }
    return addresses[index];
  }

  private MemorySegment[] page(int address) {
    return pages.get(address >>> pageBits);
  }

  private int offset(int address) {
    return address & (pageSize - 1);
  }

  int count() {
    return count;
  }

  long bytes() {
    return (long) pages.size() * pageSize;
  }

  void clear() {
    pool.returnAll(pages.stream().map(page -> page[0]).toList());
    pages.clear();
    addresses = new int[0];
    count = 0;
    free = 0;
  }
}
