package io.weft.paimon.sort;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import org.apache.paimon.KeyValue;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.memory.MemorySegment;
import org.apache.paimon.memory.MemorySegmentPool;
import org.apache.paimon.mergetree.WriteBuffer;
import org.apache.paimon.mergetree.compact.MergeFunction;
import org.apache.paimon.mergetree.compact.ReducerMergeFunctionWrapper;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;
import org.jspecify.annotations.Nullable;

/**
 * One bucket's write buffer, in pages of Paimon's pool, that is sorted by {@link KeySort}.
 *
 * <p>It takes upserts that fit a page, and cannot spill. At the first record that it cannot take,
 * or when another bucket wants its pages, it has the writer flush and then leaves all to Paimon's
 * own buffer. So at most one of the two holds records.
 */
final class RadixBuffer implements WriteBuffer {

  // A record is this header, a key and a value.
  private static final int SEQUENCE = 0;
  private static final int KEY_SIZE = 8;
  private static final int VALUE_SIZE = 12;
  private static final int HEADER = 16;

  /** Bounds the depth of the sort's recursion. */
  private static final int MOST_KEY_BYTES = 512;

  /** How many records are fetched from memory together. */
  private static final int BATCH = 32;

  private static final int CACHE_LINE = 64;

  private final RowType keyType;
  private final InternalRowSerializer keys;
  private final InternalRowSerializer values;
  private final MemorySegmentPool pool;
  private final int pageSize;
  private final int pageBits;
  private final WriteBuffer paimon;

  /** Each in an array of its own, as a row wants it. */
  private final List<MemorySegment[]> pages = new ArrayList<>();

  /** Where each record starts, as if the pages were one. */
  private int[] records = {};

  private int count;
  private int free;
  private boolean leftToPaimon;

  /** Only keeps the compiler from dropping the loads that fetch records. */
  @SuppressWarnings("UnusedVariable")
  private int fetched;

  RadixBuffer(RowType keyType, RowType valueType, MemorySegmentPool pool, WriteBuffer paimon) {
    this.keyType = keyType;
    this.pool = pool;
    this.paimon = paimon;
    keys = new InternalRowSerializer(keyType);
    values = new InternalRowSerializer(valueType);
    pageSize = pool.pageSize();
    pageBits = Integer.numberOfTrailingZeros(pageSize);
  }

  @Override
  public boolean put(long sequence, RowKind kind, InternalRow key, InternalRow value)
      throws IOException {
    if (!leftToPaimon
        && kind == RowKind.INSERT
        && append(sequence, keys.toBinaryRow(key), values.toBinaryRow(value))) {
      return true;
    }
    leftToPaimon = true;
    return count == 0 && paimon.put(sequence, kind, key, value);
  }

  private boolean append(long sequence, BinaryRow key, BinaryRow value) {
    int size = HEADER + key.getSizeInBytes() + value.getSizeInBytes();
    if (size > pageSize || key.getSizeInBytes() > MOST_KEY_BYTES || (size > free && !addPage())) {
      return false;
    }
    MemorySegment page = pages.get(pages.size() - 1)[0];
    int at = pageSize - free;
    page.putLong(at + SEQUENCE, sequence);
    page.putInt(at + KEY_SIZE, key.getSizeInBytes());
    page.putInt(at + VALUE_SIZE, value.getSizeInBytes());
    copy(key, page, at + HEADER);
    copy(value, page, at + HEADER + key.getSizeInBytes());
    if (count == records.length) {
      records = Arrays.copyOf(records, Math.max(BATCH, 2 * count));
    }
    records[count++] = ((pages.size() - 1) << pageBits) + at;
    free -= size;
    return true;
  }

  private boolean addPage() {
    MemorySegment page =
        memoryOccupancy() + pageSize > Integer.MAX_VALUE ? null : pool.nextSegment();
    if (page == null) {
      return false;
    }
    pages.add(new MemorySegment[] {page});
    free = pageSize;
    return true;
  }

  private static void copy(BinaryRow row, MemorySegment page, int at) {
    if (row.getSegments().length == 1) {
      row.getSegments()[0].copyTo(row.getOffset(), page, at, row.getSizeInBytes());
    } else {
      page.put(at, row.toBytes());
    }
  }

  @Override
  public void forEach(
      Comparator<InternalRow> order,
      MergeFunction<KeyValue> merge,
      @Nullable KvConsumer raw,
      KvConsumer merged)
      throws IOException {
    if (count == 0) {
      paimon.forEach(order, merge, raw, merged);
      return;
    }
    View reused = new View();
    BitSet repeats = KeySort.sort(keyType, records, count, reused::key);
    ReducerMergeFunctionWrapper run = new ReducerMergeFunctionWrapper(merge);
    for (int i = 0; i < count; i++) {
      if (i % BATCH == 0) {
        fetch(i, Math.min(i + BATCH, count));
      }
      boolean first = !repeats.get(i);
      if (first) {
        run.reset();
      }
      // A merge may hold on to all the records of its key.
      KeyValue record = (first ? reused : new View()).record(records[i]);
      if (raw != null) {
        raw.accept(record);
      }
      run.add(record);
      KeyValue result = repeats.get(i + 1) ? null : run.getResult();
      if (result != null) {
        merged.accept(result);
      }
    }
  }

  /** In key order every record misses the processor's cache. In a tight loop the misses overlap. */
  private void fetch(int from, int to) {
    for (int i = from; i < to; i++) {
      MemorySegment page = pages.get(records[i] >>> pageBits)[0];
      int at = records[i] & (pageSize - 1);
      for (int line = 0; line < 4; line++) {
        fetched += page.get(Math.min(at + line * CACHE_LINE, pageSize - 1));
      }
    }
  }

  @Override
  public int size() {
    return count + paimon.size();
  }

  @Override
  public boolean isEmpty() {
    return count == 0 && paimon.isEmpty();
  }

  @Override
  public long memoryOccupancy() {
    return (long) pages.size() * pageSize + paimon.memoryOccupancy();
  }

  @Override
  public boolean flushMemory() throws IOException {
    leftToPaimon = true;
    return count == 0 && paimon.flushMemory();
  }

  @Override
  public void clear() {
    pool.returnAll(pages.stream().map(page -> page[0]).toList());
    pages.clear();
    records = new int[0];
    count = 0;
    free = 0;
    paimon.clear();
  }

  /** Shows one record at a time, where it lies. */
  private final class View {

    private final BinaryRow key = new BinaryRow(keys.getArity());
    private final BinaryRow value = new BinaryRow(values.getArity());
    private final KeyValue record = new KeyValue();

    BinaryRow key(int address) {
      MemorySegment[] page = pages.get(address >>> pageBits);
      int at = address & (pageSize - 1);
      key.pointTo(page, at + HEADER, page[0].getInt(at + KEY_SIZE));
      return key;
    }

    KeyValue record(int address) {
      MemorySegment[] page = key(address).getSegments();
      int at = key.getOffset() - HEADER;
      value.pointTo(page, key.getOffset() + key.getSizeInBytes(), page[0].getInt(at + VALUE_SIZE));
      return record.replace(key, page[0].getLong(at + SEQUENCE), RowKind.INSERT, value);
    }
  }
}
