package io.weft.core.store;

import io.weft.core.row.Key;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.function.IntConsumer;

/**
 * An open-addressing table of record addresses. A slot holds 32 bits of the key's hash and the
 * address, so a probe seldom touches a wrong record, and growing touches none.
 *
 * <p>Entries never move: a removed one leaves a marker. So a reader beside the one writer finds
 * every key that stays. {@link RecordMap} explains the ordering.
 */
final class Index {
  /** Heap per entry in an index that was sized for its entries. */
  static final int BYTES_PER_ENTRY = 2 * Long.BYTES;

  static final long EMPTY = 0;
  static final long REMOVED = 1;

  private static final VarHandle SLOTS = MethodHandles.arrayElementVarHandle(long[].class);
  private static final int MAX_SLOTS = Integer.MAX_VALUE - 16;

  private final long[] slots;
  private final int scrambler;
  private int live;
  private int taken;

  /** Written only so that the compiler cannot drop the early reads of {@link #insertAll}. */
  long sink;

  /** An index that is half full with this many entries. Its slots are in the order of hashes. */
  static Index sized(long entries, Budget budget) {
    return new Index(entries, 1, budget);
  }

  /**
   * An empty index that is to grow. It scrambles hashes, because keys often come in the order of
   * another index, and would pile up in one end of a small one.
   */
  static Index growing(Budget budget) {
    return new Index(0, 0x9e3779b9, budget);
  }

  private Index(long entries, int scrambler, Budget budget) {
    this.scrambler = scrambler;
    long length = Math.max(8, entries * 2);
    if (length > MAX_SLOTS) {
      throw new Budget.Exceeded("the size of one index", (long) MAX_SLOTS * Long.BYTES);
    }
    budget.reserveResident(length * Long.BYTES);
    slots = new long[(int) length];
  }

  static int hashOf(Key key) {
    return (int) (key.hash() >>> Integer.SIZE);
  }

  static long entry(int hash, int address) {
    return (long) hash << Integer.SIZE | Integer.toUnsignedLong(address);
  }

  static int hashOf(long entry) {
    return (int) (entry >>> Integer.SIZE);
  }

  static int addressOf(long entry) {
    return (int) entry;
  }

  int first(int hash) {
    return Key.spread(entry(hash * scrambler, 0), slots.length);
  }

  int next(int slot) {
    return slot + 1 == slots.length ? 0 : slot + 1;
  }

  long get(int slot) {
    return (long) SLOTS.getAcquire(slots, slot);
  }

  int length() {
    return slots.length;
  }

  long bytes() {
    return (long) slots.length * Long.BYTES;
  }

  /** The address in the first slot with this hash, or none. Any thread may ask. */
  int candidate(int hash) {
    for (int slot = first(hash); ; slot = next(slot)) {
      long entry = get(slot);
      if (entry == EMPTY || hashOf(entry) == hash) {
        return addressOf(entry);
      }
    }
  }

  /** The slot that holds the key, or -1. For the writer. */
  int slotOf(Key key, Arena arena) {
    int hash = hashOf(key);
    for (int slot = first(hash); slots[slot] != EMPTY; slot = next(slot)) {
      long entry = slots[slot];
      int address = addressOf(entry);
      if (hashOf(entry) == hash
          && entry != REMOVED
          && arena.pageOf(address).hasKey(Page.offsetOf(address), key)) {
        return slot;
      }
    }
    return -1;
  }

  /** Adds an entry for a key that is not here. */
  void insert(long entry) {
    int slot = first(hashOf(entry));
    while (slots[slot] != EMPTY && slots[slot] != REMOVED) {
      slot = next(slot);
    }
    taken += slots[slot] == EMPTY ? 1 : 0;
    live++;
    replace(slot, entry);
  }

  /** Adds many entries to an index that has lost none, and overlaps the waits for their slots. */
  void insertAll(long[] entries, int count, Arena arena) {
    long read = 0;
    for (int i = 0; i < count; i++) {
      read |= slots[first(hashOf(entries[i]))];
    }
    sink = read;
    for (int i = 0; i < count; i++) {
      long entry = entries[i];
      int slot = first(hashOf(entry));
      for (; slots[slot] != EMPTY; slot = next(slot)) {
        if (hashOf(slots[slot]) == hashOf(entry)
            && shareKey(addressOf(entry), addressOf(slots[slot]), arena)) {
          throw new RepeatedKey();
        }
      }
      slots[slot] = entry;
    }
    taken += count;
    live += count;
  }

  private static boolean shareKey(int address, int other, Arena arena) {
    Key key = new Key();
    arena.pageOf(address).readKey(Page.offsetOf(address), key);
    return arena.pageOf(other).hasKey(Page.offsetOf(other), key);
  }

  void replace(int slot, long entry) {
    SLOTS.setRelease(slots, slot, entry);
  }

  void remove(int slot) {
    live--;
    replace(slot, REMOVED);
  }

  void forEachAddress(IntConsumer action) {
    for (long entry : slots) {
      if (entry != EMPTY && entry != REMOVED) {
        action.accept(addressOf(entry));
      }
    }
  }

  /**
   * This index if {@code more} entries fit and it is not mostly empty, else a copy of the right
   * size. The copy takes over this one's part of the budget.
   */
  Index withRoomFor(int more, Budget budget) {
    long needed = (long) live + more;
    if ((long) taken + more <= slots.length * 3L / 4 && needed >= slots.length / 8 - 8) {
      return this;
    }
    Index copy = new Index(needed, scrambler, budget);
    for (long entry : slots) {
      if (entry != EMPTY && entry != REMOVED) {
        copy.insert(entry);
      }
    }
    budget.release(bytes());
    return copy;
  }
}
