package io.weft.core.row;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Column values as a run of 64-bit words, equal exactly when the values are.
 *
 * <p>A key is a buffer that {@link KeyFormat} fills again and again, so that a probe allocates
 * nothing. Whoever keeps one takes a {@link #copy()}.
 */
public final class Key {
  private long[] words;
  private int length;
  private long hash;

  public Key() {
    this(new long[4], 0, 0);
  }

  private Key(long[] words, int length, long hash) {
    this.words = words;
    this.length = length;
    this.hash = hash;
  }

  /** The number of words. */
  public int length() {
    return length;
  }

  public long word(int index) {
    return words[index];
  }

  /**
   * A hash whose bits are all well mixed. It is the same in every JVM and every release, as
   * changelogs' savepoints and ClickHouse's rows depend on it.
   */
  public long hash() {
    return hash;
  }

  public void clear() {
    length = 0;
    hash = 0;
  }

  public void add(long word) {
    if (length == words.length) {
      words = Arrays.copyOf(words, length * 2 + 1);
    }
    words[length++] = word;
    hash = mix(hash + word);
  }

  public Key copy() {
    return new Key(Arrays.copyOf(words, length), length, hash);
  }

  /** Maps the upper half of a hash evenly onto the numbers below {@code count}. */
  public static int spread(long hash, int count) {
    return (int) (((hash >>> Integer.SIZE) * count) >>> Integer.SIZE);
  }

  /** Stafford's "variant 13" finalizer, a bijection, as in {@link java.util.SplittableRandom}. */
  private static long mix(long z) {
    z = (z ^ (z >>> 30)) * 0xbf58476d1ce4e5b9L;
    z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
    return z ^ (z >>> 31);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key key
        && hash == key.hash
        && Arrays.equals(words, 0, length, key.words, 0, key.length);
  }

  @Override
  public int hashCode() {
    return (int) hash();
  }
}
