package io.weft.core.store;

import io.weft.core.row.Key;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * A Bloom filter that answers most misses without the disk. All of a key's bits are in one word,
 * picked by the hash's upper half: a probe is one memory access, and a sorted load fills it in
 * order. Thread-safe.
 */
final class KeyFilter {
  private static final int BITS_PER_KEY = 12;
  private static final int BITS_SET = 4;

  private final AtomicLongArray words;
  private final long significant;

  /**
   * Takes up to a third of the free memory; with less than it wants, it lets more misses through.
   *
   * @param unique whether keys on disk start with their whole hash, or only its upper half
   */
  KeyFilter(long keys, boolean unique, Budget memory) {
    long wanted = Math.min(1L << 33, Math.max(1024, keys * BITS_PER_KEY / Byte.SIZE));
    words = new AtomicLongArray((int) (memory.reserveShare(3, 1024, wanted) / Long.BYTES));
    significant = unique ? -1 : DiskKeys.groupOf(-1);
  }

  /** Returns whether the hash may have been there before. */
  boolean add(long hash) {
    long bits = bitsOf(hash);
    return mayContain(hash)
        || (words.getAndAccumulate(wordOf(hash), bits, (old, added) -> old | added) & bits) == bits;
  }

  boolean mayContain(long hash) {
    long bits = bitsOf(hash);
    return (words.get(wordOf(hash)) & bits) == bits;
  }

  private int wordOf(long hash) {
    return Key.spread(hash, words.length());
  }

  private long bitsOf(long hash) {
    long mixed = (hash & significant) * 0x9e3779b97f4a7c15L;
    long bits = 0;
    for (int i = 1; i <= BITS_SET; i++) {
      bits |= 1L << (int) (mixed >>> (Long.SIZE - 6 * i));
    }
    return bits;
  }
}
