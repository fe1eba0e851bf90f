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
 * <p>Beside each run's place is a Bloom filter of the keys that hash to the run, so about 19 of 20
 * misses never wait for main memory. The writer sets a key's bits before a view shows the key.
 */
final class Lookahead {
  /** Smaller tables stay in the processor's caches, where guessing only costs. */
  static final long LEAST_BYTES = 8 << 20;

  private static final int RUN_BITS = 3;
  private static final int RUN = 1 << RUN_BITS;

  private final int slots;

  /** Two numbers for each run of slots: the address of its first record, and its filter. */
  private final int[] runs;

  private Lookahead(int slots, Budget budget) {
    int length = 2 * ((slots >> RUN_BITS) + 2);
    budget.reserveResident((long) length * Integer.BYTES);
    this.slots = slots;
    this.runs = new int[length];
  }

  /** Whether it pays, and a second copy of the records leaves room for other tables. */
  static boolean suits(Arena arena, Budget budget) {
    long bytes = arena.bytes();
    return bytes >= LEAST_BYTES && 2 * bytes < budget.freeForResident();
  }

  /** Moves every record of an index that no reader has seen yet. */
  static Lookahead arrange(Index index, Arena arena, Budget budget, int threads)
      throws IOException {
    Lookahead lookahead = new Lookahead(index.length(), budget);
    Page[] old = arena.pages();
    long runs = lookahead.runs.length / 2;
    Workers.run(
        threads,
        worker ->
            lookahead.move(
                (int) (runs * worker / threads),
                (int) (runs * (worker + 1) / threads),
                index,
                old,
                arena.newTail()));
    arena.drop(old);
    for (int slot = 0; slot < index.length(); slot++) {
      // An empty slot adds the hash 0, which costs less than a branch.
      lookahead.add(Index.hashOf(index.get(slot)));
    }
    return lookahead;
  }

  private void move(int firstRun, int endRun, Index index, Page[] old, Arena.Tail tail)
      throws IOException {
    int[] taken = new int[RUN + 1];
    int last = Page.NO_ADDRESS;
    for (int run = firstRun; run < endRun; run++) {
      int count = 0;
      for (int slot = run << RUN_BITS; slot < Math.min(slots, (run + 1) << RUN_BITS); slot++) {
        taken[count] = slot;
        // No branch: half of the slots are empty, at random.
        count += Long.signum(Integer.toUnsignedLong(Index.addressOf(index.get(slot))));
      }
      for (int i = 0; i < count; i++) {
        int address = Index.addressOf(index.get(taken[i]));
        old[Page.numberOf(address)].warm(Page.offsetOf(address));
      }
      runs[2 * run] = last;
      for (int i = 0; i < count; i++) {
        long entry = index.get(taken[i]);
        int address = Index.addressOf(entry);
        last = tail.copy(old[Page.numberOf(address)], Page.offsetOf(address));
        index.replace(taken[i], Index.entry(Index.hashOf(entry), last));
        runs[2 * run] = i == 0 ? last : runs[2 * run];
      }
      Workers.checkInterrupt();
    }
  }

  void add(int hash) {
    runs[2 * (slotOf(hash) >> RUN_BITS) + 1] |= bitsOf(hash);
  }

  /**
   * Whether the key may be here. If so, starts to read around the place where its record was put.
   */
  boolean expect(int hash, Page[] pages) {
    int slot = slotOf(hash);
    int at = 2 * (slot >> RUN_BITS);
    if ((bitsOf(hash) & ~runs[at + 1]) != 0) {
      return false;
    }
    int start = runs[at];
    int next = runs[at + 2];
    boolean samePage = Page.numberOf(start) == Page.numberOf(next);
    int guess =
        samePage ? start + (((next - start) * ((slot & (RUN - 1)) + 1)) >> RUN_BITS) : start;
    Page.warm(pages, guess, -2 * Page.LINE);
    Page.warm(pages, guess, 0);
    return true;
  }

  private int slotOf(int hash) {
    return Key.spread(Index.entry(hash, 0), slots);
  }

  /** From the hash's low end, as its high end picks the run. */
  private static int bitsOf(int hash) {
    return 1 << hash | 1 << (hash >>> 5) | 1 << (hash >>> 10);
  }
}
