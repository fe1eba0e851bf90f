package io.weft.core.store;

import io.weft.core.row.Key;
import java.io.IOException;

/**
 * Halves the time of a probe in a table that is larger than the processor's caches.
 *
 * <p>Such a probe waits for main memory twice: for the index's slot, and then for the record. So
 * the records are laid out in the order of their slots, and a list small enough to stay cached says
 * where each run of slots has its records. A probe starts to read there before it has the slot, and
 * the two waits overlap.
 *
 * <p>It is a guess and no more. A row that has been changed since lies elsewhere, and is found at
 * the usual cost.
 */
final class Lookahead {
  /** Smaller tables stay in the processor's caches, where guessing only costs. */
  static final long LEAST_BYTES = 8 << 20;

  private static final int RUN_BITS = 3;
  private static final int RUN = 1 << RUN_BITS;

  private final int slots;

  /** For each run of slots, the address of its first record. */
  private final int[] starts;

  private Lookahead(int slots) {
    this.slots = slots;
    this.starts = new int[(slots >> RUN_BITS) + 2];
  }

  /** Whether it pays, and a second copy of the records leaves room for other tables. */
  static boolean suits(Arena arena, Budget budget) {
    long bytes = arena.bytes();
    return bytes >= LEAST_BYTES && 2 * bytes < budget.freeForResident();
  }

  /** Moves every record of an index that no reader has seen yet. */
  static Lookahead arrange(Index index, Arena arena, Budget budget, int threads)
      throws IOException {
    budget.reserveResident((long) (index.length() >> RUN_BITS) * Integer.BYTES);
    Lookahead lookahead = new Lookahead(index.length());
    Page[] old = arena.pages();
    long runs = lookahead.starts.length;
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
      starts[run] = last;
      for (int i = 0; i < count; i++) {
        long entry = index.get(taken[i]);
        int address = Index.addressOf(entry);
        last = tail.copy(old[Page.numberOf(address)], Page.offsetOf(address));
        index.replace(taken[i], Index.entry(Index.hashOf(entry), last));
        starts[run] = i == 0 ? last : starts[run];
      }
      Workers.checkInterrupt();
    }
  }

  /** Starts to read the memory around the place where the key's record was put. */
  void warm(Key key, Page[] pages) {
    int slot = Key.spread(key.hash(), slots);
    int start = starts[slot >> RUN_BITS];
    int next = starts[(slot >> RUN_BITS) + 1];
    boolean samePage = Page.numberOf(start) == Page.numberOf(next);
    int guess =
        samePage ? start + (((next - start) * ((slot & (RUN - 1)) + 1)) >> RUN_BITS) : start;
    Page.warm(pages, guess, -2 * Page.LINE);
    Page.warm(pages, guess, 0);
  }
}
