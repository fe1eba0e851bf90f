package io.weft.core.store;

import io.weft.core.row.Bytes;
import io.weft.core.row.Key;
import io.weft.core.row.PackedRows;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The most wanted keys of a store on disk, with their {@link PackedRows}. Thread-safe, with no
 * lock.
 *
 * <p>A miss here costs a few hundred nanoseconds, less than a general cache spends on its
 * bookkeeping. So each key has one slot, whose entry earns credit with hits and loses it with other
 * keys' misses.
 *
 * <p>Nothing is invalidated. An entry notes the commit that it was read at, and the writer notes
 * for each slot the last commit that changed one of its keys, before it publishes that commit. An
 * entry counts only if both it and the reader are from that commit or later.
 */
final class HotRows {
  private static final int COMMIT = 0;
  private static final int KEY_LENGTH = 4;
  private static final int KEY = 8;
  private static final int ARRAY_OVERHEAD = 24;
  private static final int BYTES_PER_SLOT = 13;
  private static final int MAX_CREDIT = 3;

  /** Replacing on one miss in this many spares the garbage collector when no key is hot. */
  private static final int ADMIT_ONE_IN = 8;

  private final AtomicReferenceArray<byte @Nullable []> entries;
  private final int[] changedAt;
  private final byte[] credit;
  private final AtomicLong free;

  /** A cache of at most {@code bytes}, for keys whose rows take about {@code bytesPerKey}. */
  HotRows(long bytes, long bytesPerKey) {
    long perEntry = BYTES_PER_SLOT + ARRAY_OVERHEAD + KEY + bytesPerKey;
    int slots = (int) Math.max(1, Math.min(1 << 28, bytes / perEntry));
    entries = new AtomicReferenceArray<>(slots);
    changedAt = new int[slots];
    credit = new byte[slots];
    free = new AtomicLong(bytes - (long) slots * BYTES_PER_SLOT);
  }

  /** The length of what comes before the rows in an entry. */
  static int header(Key key) {
    return KEY + key.length() * Long.BYTES;
  }

  byte @Nullable [] get(Key key, int commit) {
    int slot = slotOf(key.hash());
    byte[] entry = entries.get(slot);
    if (entry == null
        || !hasKey(entry, key)
        || changedAt[slot] > Math.min(commit, Bytes.getInt(entry, COMMIT))) {
      return null;
    }
    if (credit[slot] < MAX_CREDIT) {
      credit[slot]++;
    }
    return entry;
  }

  /** Offers rows that were read at {@code commit}, packed behind room for the {@link #header}. */
  void offer(Key key, int commit, byte[] entry) {
    int slot = slotOf(key.hash());
    byte[] old = entries.get(slot);
    if (old != null && !hasKey(old, key)) {
      if (ThreadLocalRandom.current().nextInt(ADMIT_ONE_IN) != 0) {
        return;
      }
      int left = credit[slot];
      if (left > 0) {
        credit[slot] = (byte) (left - 1);
        return;
      }
    }
    Bytes.putInt(entry, COMMIT, commit);
    Bytes.putInt(entry, KEY_LENGTH, key.length());
    Bytes.putKey(entry, KEY, key);
    long growth = (long) entry.length + (old == null ? ARRAY_OVERHEAD : -old.length);
    if ((free.addAndGet(-growth) < 0 && growth > 0) || !entries.compareAndSet(slot, old, entry)) {
      free.addAndGet(growth);
    }
  }

  /** Notes that a commit, not yet published, changes a key. The hash's upper half is enough. */
  void change(long hash, int commit) {
    changedAt[slotOf(hash)] = commit;
  }

  private int slotOf(long hash) {
    return Key.spread(hash, changedAt.length);
  }

  private static boolean hasKey(byte[] entry, Key key) {
    return Bytes.getInt(entry, KEY_LENGTH) == key.length() && Bytes.hasKey(entry, KEY, key);
  }
}
