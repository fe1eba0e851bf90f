package io.weft.core.store;

import io.weft.core.row.Bytes;
import io.weft.core.row.Key;
import io.weft.core.row.KeyFormat;
import java.io.IOException;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.ObjIntConsumer;
import org.apache.flink.table.data.RowData;

/**
 * A secondary index: for each join key, a record that lists the addresses of its rows in ascending
 * order. A commit writes each touched key's list anew, once.
 */
final class Postings {
  /** How many of a key's rows are fetched from main memory side by side. */
  private static final int WARMED_ROWS = 16;

  final RecordMap lists;
  private final Arena rows;
  private final KeyFormat joinKey;
  private final int arity;
  private final Budget budget;
  private final Key key = new Key();
  private final Key other = new Key();

  /** Rows that came or went since the last commit, as index entries under their join key's hash. */
  private long[] toggled = new long[0];

  private int count;

  Postings(Arena rows, StoreLayout layout, Budget budget) {
    this.lists = new RecordMap(budget);
    this.rows = rows;
    this.joinKey = layout.joinKey();
    this.arity = layout.arity();
    this.budget = budget;
  }

  /** The rows that a list names, made as they are asked for. */
  static List<RowData> rowsOf(Page list, int offset, Page[] rowPages, int arity) {
    int from = list.valueOffset(offset);
    int size = list.valueLength(offset) / Integer.BYTES;
    for (int i = 0; i < Math.min(size, WARMED_ROWS); i++) {
      int address = Bytes.getInt(list.bytes, from + i * Integer.BYTES);
      rowPages[Page.numberOf(address)].warm(Page.offsetOf(address));
    }
    return new AbstractList<>() {
      @Override
      public RowData get(int index) {
        int address = Bytes.getInt(list.bytes, from + index * Integer.BYTES);
        return rowPages[Page.numberOf(address)].row(Page.offsetOf(address), arity);
      }

      @Override
      public int size() {
        return size;
      }
    };
  }

  private void expect(int toggles) {
    if (toggles > toggled.length) {
      budget.reserveResident((long) toggles * Long.BYTES);
      long before = (long) toggled.length * Long.BYTES;
      toggled = Arrays.copyOf(toggled, toggles);
      budget.release(before);
    }
  }

  /** Adds the row to its key's list, or takes it out if it is there. */
  void toggle(int address) {
    if (count == toggled.length) {
      expect(Math.max(64, count + count / 2));
    }
    toggled[count++] = Index.entry(Index.hashOf(keyOf(address, key)), address);
  }

  /** Lists the rows of a store that no reader has seen yet. */
  void build(long rowCount, int threads) throws IOException {
    expect((int) Math.min(rowCount, Integer.MAX_VALUE - 16));
    rows.forEach(rows.numbers(), this::toggle);
    lists.indexAll(write((list, size) -> lists.arena.append(key, list, 0, size)));
    lists.arrange(threads);
  }

  /** Stages the new list of every key that was toggled. */
  void stage() {
    write((list, size) -> lists.put(key, list, 0, size));
  }

  /** Hands over the new list of each toggled {@link #key}, and returns how many there were. */
  private int write(ObjIntConsumer<byte[]> sink) {
    Arrays.sort(toggled, 0, count);
    int keys = 0;
    int warmed = 0;
    for (int from = 0; from < count; keys++) {
      if (warmed < from + WARMED_ROWS) {
        for (int end = Math.min(count, warmed + 4 * WARMED_ROWS); warmed < end; warmed++) {
          int address = Index.addressOf(toggled[warmed]);
          rows.pageOf(address).warm(Page.offsetOf(address));
        }
      }

      keyOf(Index.addressOf(toggled[from]), key);
      int to = gather(from, address -> keyOf(address, other).equals(key));
      rewrite(from, to, sink);
      from = to;
    }
    budget.release((long) toggled.length * Long.BYTES);
    toggled = new long[0];
    count = 0;
    return keys;
  }

  /** Moves the entries of the first one's key ahead of others with its hash; returns their end. */
  private int gather(int from, IntPredicate sameKey) {
    int hash = Index.hashOf(toggled[from]);
    int to = from + 1;
    int end = to;
    for (; end < count && Index.hashOf(toggled[end]) == hash; end++) {
      if (sameKey.test(Index.addressOf(toggled[end]))) {
        long entry = toggled[end];
        toggled[end] = toggled[to];
        toggled[to++] = entry;
      }
    }
    Arrays.sort(toggled, to, end);
    return to;
  }

  /** Merges the old list with the toggles. An address that occurs twice drops out. */
  private void rewrite(int from, int to, ObjIntConsumer<byte[]> sink) {
    int old = lists.get(key);
    byte[] before = new byte[0];
    int at = 0;
    int end = 0;
    if (old != Page.NO_ADDRESS) {
      Page page = lists.arena.pageOf(old);
      before = page.bytes;
      at = page.valueOffset(Page.offsetOf(old));
      end = at + page.valueLength(Page.offsetOf(old));
    }
    byte[] list = new byte[end - at + (to - from) * Integer.BYTES];
    int size = 0;
    while (at < end || from < to) {
      int address;
      if (from == to
          || (at < end
              && Integer.compareUnsigned(Bytes.getInt(before, at), Index.addressOf(toggled[from]))
                  < 0)) {
        address = Bytes.getInt(before, at);
        at += Integer.BYTES;
      } else {
        address = Index.addressOf(toggled[from++]);
      }
      if (size > 0 && Bytes.getInt(list, size - Integer.BYTES) == address) {
        size -= Integer.BYTES;
      } else {
        Bytes.putInt(list, size, address);
        size += Integer.BYTES;
      }
    }
    sink.accept(list, size);
  }

  private Key keyOf(int address, Key into) {
    joinKey.encode(rows.pageOf(address).row(Page.offsetOf(address), arity), into);
    return into;
  }
}
