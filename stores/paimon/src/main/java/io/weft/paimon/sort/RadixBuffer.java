package io.weft.paimon.sort;

import io.weft.paimon.row.PackedRow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.paimon.KeyValue;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.memory.MemorySegmentPool;
import org.apache.paimon.mergetree.WriteBuffer;
import org.apache.paimon.mergetree.compact.MergeFunction;
import org.apache.paimon.mergetree.compact.ReducerMergeFunctionWrapper;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;
import org.jspecify.annotations.Nullable;

/**
 * One bucket's write buffer, which is sorted by {@link KeySort}, and keeps a {@link PackedRow}
 * packed.
 *
 * <p>It takes upserts that fit a page. At the first record that it cannot take, it has the writer
 * flush and then leaves all to Paimon's own buffer. So at most one of the two holds records.
 */
final class RadixBuffer implements WriteBuffer {

  private final InternalRowSerializer keys;
  private final InternalRowSerializer values;
  private final Pages pages;
  private final Spills spills;
  private final WriteBuffer paimon;

  /** A writer's packed rows are all of one kind. */
  private @Nullable PackedRow packed;

  private boolean leftToPaimon;

  RadixBuffer(
      RowType keyType,
      RowType valueType,
      MemorySegmentPool pool,
      Spills spills,
      WriteBuffer paimon) {
    this.spills = spills;
    this.paimon = paimon;
    keys = new InternalRowSerializer(keyType);
    values = new InternalRowSerializer(valueType);
    pages = new Pages(keyType, pool);
  }

  @Override
  public boolean put(long sequence, RowKind kind, InternalRow key, InternalRow value)
      throws IOException {
    if (!leftToPaimon && kind == RowKind.INSERT) {
      BinaryRow binaryKey = keys.toBinaryRow(key);
      InternalRow encoded = encode(value);
      if (pages.takes(binaryKey, encoded)) {
        return pages.add(sequence, binaryKey, encoded)
            || (spills.take(pages) && pages.add(sequence, binaryKey, encoded));
      }
    }
    leftToPaimon = true;
    return count() == 0 && paimon.put(sequence, kind, key, value);
  }

  private InternalRow encode(InternalRow value) {
    if (!(value instanceof PackedRow row)) {
      return values.toBinaryRow(value);
    }
    if (packed == null) {
      packed = row;
    }
    return row;
  }

  @Override
  public void forEach(
      Comparator<InternalRow> order,
      MergeFunction<KeyValue> merge,
      @Nullable KvConsumer raw,
      KvConsumer merged)
      throws IOException {
    if (count() == 0) {
      paimon.forEach(order, merge, raw, merged);
      return;
    }
    List<Run> runs = new ArrayList<>(spills.open());
    runs.add(pages.sorted());
    Run all = Run.merge(runs, order, this::newEntry);
    ReducerMergeFunctionWrapper reducer = new ReducerMergeFunctionWrapper(merge);
    // A merge may hold on to all the entries of its key, which are first here. The rest are spare.
    List<Entry> entries = new ArrayList<>();
    for (Entry next = all.next(newEntry()); next != null; ) {
      reducer.reset();
      InternalRow key = next.record().key();
      int held = 0;
      do {
        if (raw != null) {
          raw.accept(next.record());
        }
        reducer.add(next.record());
        if (held == entries.size()) {
          entries.add(newEntry());
        }
        next = all.next(entries.set(held++, next));
      } while (next != null && order.compare(key, next.record().key()) == 0);
      KeyValue result = reducer.getResult();
      if (result != null) {
        merged.accept(result);
      }
    }
  }

  private Entry newEntry() {
    return new Entry(keys.getArity(), values.getArity(), packed == null ? null : packed.twin());
  }

  private int count() {
    return pages.count() + spills.count();
  }

  @Override
  public int size() {
    return count() + paimon.size();
  }

  @Override
  public boolean isEmpty() {
    return count() == 0 && paimon.isEmpty();
  }

  @Override
  public long memoryOccupancy() {
    return pages.bytes() + paimon.memoryOccupancy();
  }

  @Override
  public boolean flushMemory() throws IOException {
    return count() == 0 ? paimon.flushMemory() : spills.take(pages);
  }

  @Override
  public void clear() {
    pages.clear();
    spills.clear();
    paimon.clear();
  }
}
