package io.weft.core.store;

import io.weft.core.row.Bytes;
import io.weft.core.row.Key;

/**
 * The keys of a store on disk. Each starts with 8 well-mixed bytes, its <i>prefix</i>, by which
 * {@link Partitions} sorts it.
 *
 * <ul>
 *   <li>Found by primary key: one entry per row, under {@link #unique}.
 *   <li>Found by other columns: the row under {@link #member}, next to the others of its join key,
 *       and the hash of that join key under {@link #locator}, so that an update finds the old row.
 * </ul>
 */
final class DiskKeys {
  private DiskKeys() {}

  /** The hash and all words but the last, which the hash and the others determine. */
  static byte[] unique(Key id) {
    return unique(id, 0);
  }

  /** As {@link #unique} and one more byte, so that no member has its length. */
  static byte[] locator(Key id) {
    return unique(id, 1);
  }

  static byte[] member(int joinHash, Key id) {
    byte[] key = new byte[Long.BYTES * (1 + id.length())];
    putPrefix(key, groupOf(joinHash) | id.hash() >>> Integer.SIZE);
    Bytes.putKey(key, Long.BYTES, id);
    return key;
  }

  /** A key that sorts before every member with this hash, and after those of lower hashes. */
  static byte[] firstMember(int joinHash) {
    byte[] key = new byte[Long.BYTES];
    putPrefix(key, groupOf(joinHash));
    return key;
  }

  static boolean isLocator(int keyLength) {
    return keyLength % Long.BYTES != 0;
  }

  /** The part of a prefix that all members with this hash share. */
  static long groupOf(int joinHash) {
    return (long) joinHash << Integer.SIZE;
  }

  static int joinHashOf(long prefix) {
    return (int) (prefix >>> Integer.SIZE);
  }

  static long prefix(byte[] bytes, int offset) {
    return Long.reverseBytes(Bytes.getLong(bytes, offset));
  }

  static byte[] locatorValue(int joinHash) {
    byte[] value = new byte[Integer.BYTES];
    Bytes.putInt(value, 0, joinHash);
    return value;
  }

  private static byte[] unique(Key id, int padding) {
    byte[] key = new byte[Long.BYTES * id.length() + padding];
    putPrefix(key, id.hash());
    for (int i = 1; i < id.length(); i++) {
      Bytes.putLong(key, i * Long.BYTES, id.word(i - 1));
    }
    return key;
  }

  private static void putPrefix(byte[] key, long prefix) {
    Bytes.putLong(key, 0, Long.reverseBytes(prefix));
  }
}
