package io.weft.paimon.sort;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Supplier;
import org.apache.paimon.KeyValue;
import org.apache.paimon.data.InternalRow;
import org.jspecify.annotations.Nullable;

/** Entries in the order of their keys, and those of one key in the order of their arrival. */
interface Run {

  /** The next entry, or null at the end. The run may keep {@code spare}, and give up another. */
  @Nullable Entry next(Entry spare) throws IOException;

  /** One run with the entries of all. */
  static Run merge(List<Run> runs, Comparator<InternalRow> order, Supplier<Entry> entries)
      throws IOException {
    if (runs.size() == 1) {
      return runs.get(0);
    }
    record Head(Run run, Entry entry) {}
    PriorityQueue<Head> heads =
        new PriorityQueue<>((one, other) -> {
          KeyValue a = one.entry.record();
          KeyValue b = other.entry.record();
          int byKey = order.compare(a.key(), b.key());
          return byKey != 0 ? byKey : Long.compare(a.sequenceNumber(), b.sequenceNumber());
        });
    for (Run run : runs) {
      Entry first = run.next(entries.get());
      if (first != null) {
        heads.add(new Head(run, first));
      }
    }
    return spare -> {
      Head least = heads.poll();
      if (least == null) {
        return null;
      }
      Entry next = least.run.next(spare);
      if (next != null) {
        heads.add(new Head(least.run, next));
      }
      return least.entry;
    };
  }
}
