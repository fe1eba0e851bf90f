package io.weft.lookup.cache;

import io.weft.core.row.Key;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * A lossy index of a {@link PartialCache}'s entries. A hit in Caffeine follows nine references,
 * each a miss in the processor's cache; one here follows three. Thread-safe, with no lock.
 */
final class Shortcuts {
  /** A key's entry is in one of this many slots in a row. */
  private static final int WAYS = 8;

  private volatile AtomicReferenceArray<@Nullable Entry> slots = new AtomicReferenceArray<>(WAYS);

  /** A cached answer. */
  static final class Entry {
    final long hash;
    final Answer answer;
    final long readMillis;

    /** The latest epoch in which the answer is known to be right. */
    volatile long epoch;

    /** From this time on, a hit must go through Caffeine, which sees to expiry. */
    volatile long dueMillis;

    private volatile boolean removed;

    Entry(Key key, Answer answer, long epoch, long readMillis) {
      this.hash = key.hash();
      this.answer = answer;
      this.epoch = epoch;
      this.readMillis = readMillis;
    }
  }

  @Nullable Entry get(Key key) {
    AtomicReferenceArray<@Nullable Entry> all = slots;
    for (int way = 0; way < WAYS; way++) {
      Entry entry = all.get(slot(all, key.hash(), way));
      if (entry != null && entry.hash == key.hash() && !entry.removed && entry.answer.isOf(key)) {
        return entry;
      }
    }
    return null;
  }

  /** Does nothing if the entry's slots are all taken. */
  void add(Entry entry) {
    add(slots, entry);
    if (entry.removed) {
      remove(entry);
    }
  }

  private static void add(AtomicReferenceArray<@Nullable Entry> all, Entry entry) {
    for (int way = 0; way < WAYS; way++) {
      int slot = slot(all, entry.hash, way);
      Entry held = all.get(slot);
      if (held == entry
          || ((held == null || held.removed) && all.compareAndSet(slot, held, entry))) {
        return;
      }
    }
  }

  /** For good: adding it again has no effect. */
  void remove(Entry entry) {
    entry.removed = true;
    AtomicReferenceArray<@Nullable Entry> all = slots;
    for (int way = 0; way < WAYS; way++) {
      all.compareAndSet(slot(all, entry.hash, way), entry, null);
    }
  }

  /** Grows to between two and four slots for each of this many entries. One thread at a time. */
  void expect(long entries) {
    AtomicReferenceArray<@Nullable Entry> old = slots;
    int length = (int) Math.min(1 << 30, Long.highestOneBit(4 * entries));
    if (length > old.length()) {
      slots = new AtomicReferenceArray<>(length);
      for (int slot = 0; slot < old.length(); slot++) {
        Entry entry = old.get(slot);
        if (entry != null) {
          add(entry);
        }
      }
    }
  }

  private static int slot(AtomicReferenceArray<?> all, long hash, int way) {
    return (Key.spread(hash, all.length()) + way) & (all.length() - 1);
  }
}
