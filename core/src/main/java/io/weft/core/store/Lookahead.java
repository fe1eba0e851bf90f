package io.weft.core.store;

import io.weft.core.row.Key;
import java.io.IOException;

/**
 * Shortens a probe in a table that is larger than the processor's caches.
 *
 * <p>Such a probe waits for main memory twice: for the index's slot, and then for the record. So
 * the records are laid out in the order of their slots, and a list small enough to stay cached says
 * where each run of slots has its records. A probe starts to read there before it has the slot, and
 * the two waits overlap.
 *
 * <p>It is a guess and no more. A row that has been changed since lies elsewhere, and is found at
 * the usual cost.
 *
 * <p>Every few slots also have a Bloom filter of the keys that hash to them, which ends about 19 of
 * 20 misses. The writer sets a key's bits before a view shows the key.
 */
final class Lookahead {
  /** Smaller tables stay in the processor's caches, where guessing only costs. */
  static final long LEAST_BYTES = 1 << 20;

  /** Moving wider records costs more than several probes of each would gain. */
  private static final int MOST_RECORD_BYTES = 512;

  private static final int RUN = Integer.SIZE;
  private static final int SLOTS_PER_FILTER = 8;

  private final int slots;

  /**
   * For each run of slots, which of them are taken, and below that the address of its first record.
   * That is half a byte for a row: at four times the size, reading it was a third wait.
   */
  private final long[] runs;

  private final int[] filters;

  private Lookahead(int slots, Budget budget) {
    int runCount = slots / RUN + 2;
    int filterCount = slots / SLOTS_PER_FILTER + 1;
    budget.reserveResident((long) runCount * Long.BYTES + (long) filterCount * Integer.BYTES);
    this.slots = slots;
    this.runs = new long[runCount];
    this.filters = new int[filterCount];
  }

  /** Whether it pays, and a second copy of the records leaves room for other tables. */
  static boolean suits(Arena arena, long records, Budget budget) {
    long bytes = arena.bytes();
    return bytes >= LEAST_BYTES
        && bytes <= records * MOST_RECORD_BYTES
        && 2 * bytes < budget.freeForResident();
  }

  /** Moves every record of an index that no reader has seen yet. */
  static Lookahead arrange(Index index, Arena arena, Budget budget, int threads)
      throws IOException {
    Lookahead lookahead = new Lookahead(index.length(), budget);
    Page[] old = arena.pages();
    long runs = Math.ceilDiv(index.length(), RUN);
    Workers.run(
        threads,
        worker -> {
          Arena.Tail tail = arena.newTail();
          for (long run = runs * worker / threads; run < runs * (worker + 1) / threads; run++) {
            lookahead.move((int) run, index, old, tail);
            Workers.checkInterrupt();
          }
        });
    arena.drop(old);
    for (int slot = 0; slot < index.length(); slot++) {
      // An empty slot adds the hash 0, which costs less than a branch.
      lookahead.add(Index.hashOf(index.get(slot)));
    }
    return lookahead;
  }

  private void move(int run, Index index, Page[] old, Arena.Tail tail) {
    int first = run * RUN;
    int taken = 0;
    for (int i = 0; i < Math.min(RUN, slots - first); i++) {
      // No branch: half of the slots are empty, at random.
      taken |= Long.signum(Integer.toUnsignedLong(Index.addressOf(index.get(first + i)))) << i;
    }
    for (int left = taken; left != 0; left &= left - 1) {
      Page.warm(old, Index.addressOf(index.get(first + Integer.numberOfTrailingZeros(left))), 0);
    }
    for (int left = taken; left != 0; left &= left - 1) {
      int slot = first + Integer.numberOfTrailingZeros(left);
      long entry = index.get(slot);
      int from = Index.addressOf(entry);
      int to = tail.copy(old[Page.numberOf(from)], Page.offsetOf(from));
      index.replace(slot, Index.entry(Index.hashOf(entry), to));
      if (left == taken) {
        runs[run] = (long) taken << Integer.SIZE | Integer.toUnsignedLong(to);
      }
    }
  }

  void add(int hash) {
    filters[slotOf(hash) / SLOTS_PER_FILTER] |= bitsOf(hash);
  }

  /**
   * Whether the key may be here. If so, starts to read around the place where its record was put.
   */
  boolean expect(int hash, Page[] pages) {
    int slot = slotOf(hash);
    if ((bitsOf(hash) & ~filters[slot / SLOTS_PER_FILTER]) != 0) {
      return false;
    }
    long run = runs[slot / RUN];
    int start = (int) run;
    int length = (int) runs[slot / RUN + 1] - start;
    int taken = (int) (run >>> Integer.SIZE);
    int before = Integer.bitCount(taken & ((1 << slot) - 1));
    int guess = start + length * before / Math.max(1, Integer.bitCount(taken));
    Page.warm(pages, guess, 0);
    Page.warm(pages, guess, 2 * Page.LINE);
    return true;
  }

  private int slotOf(int hash) {
    return Key.spread(Index.entry(hash, 0), slots);
  }

  /** From the hash's low end, as its high end picks the filter. */
  private static int bitsOf(int hash) {
    return 1 << hash | 1 << (hash >>> 5) | 1 << (hash >>> 10);
  }
}
