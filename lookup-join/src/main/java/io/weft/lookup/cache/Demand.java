package io.weft.lookup.cache;

import io.weft.core.row.Key;
import java.util.HashMap;
import java.util.Map;
import java.util.function.DoubleSupplier;

/** Counts each slice's recent reads of single keys, to tell when loading it would cost less. */
final class Demand {
  /** Loading a slice of size 1 is worth it after this many reads. */
  private static final int READS_PER_LOAD = 4;

  /** Slower trickles of reads load nothing. */
  private static final long WINDOW_MILLIS = 60_000;

  private static final int MOST_SLICES = 10_000;

  private final boolean readsScan;
  private final Map<Key, Integer> reads = new HashMap<>();
  private long since;

  /**
   * @param readsScan whether reading one key reads its whole slice
   */
  Demand(boolean readsScan) {
    this.readsScan = readsScan;
  }

  /** Counts a read, and says whether to load the slice instead. Its count then starts anew. */
  boolean calls(Key slice, DoubleSupplier size, long now) {
    if (now - since > WINDOW_MILLIS || reads.size() >= MOST_SLICES) {
      reads.clear();
      since = now;
    }
    int count = reads.merge(slice.copy(), 1, Integer::sum);
    boolean due =
        readsScan || (count >= READS_PER_LOAD && count >= READS_PER_LOAD * size.getAsDouble());
    if (due) {
      reads.remove(slice);
    }
    return due;
  }
}
