package io.weft.sink;

import io.weft.core.group.Aggregation;
import io.weft.core.group.Group;
import io.weft.core.group.MergeRule;
import io.weft.core.group.WideTable;
import io.weft.core.port.Patch;
import io.weft.core.port.PatchReader;
import io.weft.core.row.Bytes;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the winning or folded part per key and group until it is flushed. One per thread.
 *
 * <p>Everything lies in one byte array, so there is no object per key. A key's <em>entry</em> is
 * the offset of each group's part, or 0, followed by the key. An open-addressing table finds it.
 */
final class MergeBuffer {

  private static final int MIN_BYTES = 1 << 12;
  private static final int MIN_SLOTS = 1 << 6;

  /** What a key costs outside the array, at the table's mean load. */
  private static final int INDEX_BYTES_PER_KEY = 3 * Long.BYTES;

  /** How many patches have their slots fetched from memory together. */
  private static final int BATCH = 32;

  /** By group. */
  final Tally[] tallies;

  private final MergeRule[] rules;

  /** Null for a group that does not aggregate. */
  private final @Nullable Aggregation[] aggregations;

  private final PatchReader incoming;
  private final PatchReader held;
  private final int capacity;

  /** Without a key, every patch is an entry of its own. */
  private final boolean keyed;

  private final int offsetsSize;

  private byte[] bytes = new byte[MIN_BYTES];
  private int used;

  /** A key's hash in the high half and its entry's offset plus one in the low half; 0 is free. */
  private long[] slots = new long[MIN_SLOTS];

  /** The entries' offsets, in the order of the array. */
  private int[] entries = new int[MIN_SLOTS / 2];

  private int keys;
  private int flushes;

  private final Patch[] waiting = new Patch[BATCH];
  private final int[] waitingHashes = new int[BATCH];
  private int waitingCount;

  /** The most that the waiting patches can add. */
  private long waitingCost;

  /** Only keeps the compiler from dropping the loads that fetch slots. */
  @SuppressWarnings("UnusedVariable")
  private long fetched;

  MergeBuffer(WideTable table, int capacity) {
    this.capacity = capacity;
    keyed = !table.key().isEmpty();
    rules = table.mergeRules();
    tallies = Stream.generate(Tally::new).limit(rules.length).toArray(Tally[]::new);
    aggregations = new Aggregation[rules.length];
    for (int i = 0; i < rules.length; i++) {
      Group group = table.groups().get(i);
      aggregations[i] = table.aggregates(group) ? new Aggregation(table, group) : null;
    }
    incoming = new PatchReader(table);
    held = new PatchReader(table);
    offsetsSize = rules.length * Integer.BYTES;
  }

  /** Whether the buffer must be flushed before it takes {@code patch}. An empty one takes any. */
  boolean isFullFor(Patch patch) {
    if (waitingCost + cost(patch) > room()) {
      mergeWaiting();
    }
    return keys > 0 && cost(patch) > room();
  }

  boolean isEmpty() {
    return keys + waitingCount == 0;
  }

  /** Whether it holds this many keys or more. */
  boolean holds(int count) {
    if (keys + waitingCount >= count) {
      mergeWaiting();
    }
    return keys >= count;
  }

  private long room() {
    return capacity - used - (long) keys * INDEX_BYTES_PER_KEY;
  }

  private long cost(Patch patch) {
    return (long) offsetsSize + patch.bytes().length + INDEX_BYTES_PER_KEY;
  }

  void add(Patch patch) {
    waiting[waitingCount] = patch;
    waitingHashes[waitingCount++] = keyed ? patch.keyHash() : 0;
    waitingCost += cost(patch);
    if (waitingCount == BATCH) {
      mergeWaiting();
    }
  }

  /** Nearly every slot misses the processor's cache. In one tight loop those misses overlap. */
  void mergeWaiting() {
    for (int i = 0; i < waitingCount; i++) {
      fetched += slots[waitingHashes[i] & (slots.length - 1)];
    }
    for (int i = 0; i < waitingCount; i++) {
      merge(waiting[i], waitingHashes[i]);
    }
    waitingCount = 0;
    waitingCost = 0;
  }

  private void merge(Patch patch, int hash) {
    byte[] source = patch.bytes();
    reserve(offsetsSize + source.length);
    int entry = entryOf(source, patch.keyEnd(), hash);
    for (incoming.open(patch); incoming.next(); ) {
      int cell = entry + incoming.group() * Integer.BYTES;
      int part = Bytes.getInt(bytes, cell);
      Tally tally = tallies[incoming.group()];
      tally.arrived++;
      Aggregation aggregation = part == 0 ? null : aggregations[incoming.group()];
      if (aggregation != null) {
        BinaryRowData folded = aggregation.fold(held.seek(bytes, part).row(), incoming.row());
        int size = Patch.PART_HEADER + folded.getSizeInBytes();
        if (held.size() < size) {
          // It can be larger than the incoming part, and the patch's other parts still need room.
          reserve(size + source.length);
          part = allot(cell, size);
        }
        Patch.putPart(bytes, part, incoming.group(), folded);
        tally.merged++;
        continue;
      }
      if (part != 0
          && !rules[incoming.group()].replaces(incoming.row(), held.seek(bytes, part).row())) {
        tally.late++;
        continue;
      }
      tally.merged += part == 0 ? 0 : 1;
      if (part == 0 || held.size() < incoming.size()) {
        part = allot(cell, incoming.size());
      }
      System.arraycopy(source, incoming.offset(), bytes, part, incoming.size());
    }
  }

  /** Points {@code cell} at new room for a part of the incoming group. */
  private int allot(int cell, int size) {
    tallies[incoming.group()].bytes += size;
    Bytes.putInt(bytes, cell, used);
    used += size;
    return used - size;
  }

  /** Emits one patch per key and empties the buffer. */
  void flush(Consumer<Patch> output) {
    mergeWaiting();
    if (keys == 0) {
      return;
    }
    flushes++;
    for (int i = 0; i < keys; i++) {
      output.accept(patchAt(entries[i]));
    }
    Arrays.fill(slots, 0);
    keys = 0;
    used = 0;
  }

  private Patch patchAt(int entry) {
    int key = entry + offsetsSize;
    int size = Patch.keySize(bytes, key);
    int total = size;
    for (int cell = entry; cell < key; cell += Integer.BYTES) {
      int part = Bytes.getInt(bytes, cell);
      total += part == 0 ? 0 : Patch.partSize(bytes, part);
    }
    byte[] patch = new byte[total];
    System.arraycopy(bytes, key, patch, 0, size);
    for (int cell = entry; cell < key; cell += Integer.BYTES) {
      int part = Bytes.getInt(bytes, cell);
      if (part != 0) {
        int partSize = Patch.partSize(bytes, part);
        System.arraycopy(bytes, part, patch, size, partSize);
        size += partSize;
      }
    }
    return new Patch(patch, flushes);
  }

  /** Finds or appends the entry for the key at the start of {@code source}. */
  private int entryOf(byte[] source, int keySize, int hash) {
    if (keys == entries.length) {
      growIndex();
    }
    int mask = slots.length - 1;
    int slot = hash & mask;
    for (; slots[slot] != 0; slot = (slot + 1) & mask) {
      if ((int) (slots[slot] >>> 32) == hash) {
        int entry = (int) slots[slot] - 1;
        int key = entry + offsetsSize;
        if (Arrays.equals(bytes, key, key + keySize, source, 0, keySize)) {
          return entry;
        }
      }
    }
    int entry = used;
    Arrays.fill(bytes, entry, entry + offsetsSize, (byte) 0);
    System.arraycopy(source, 0, bytes, entry + offsetsSize, keySize);
    used += offsetsSize + keySize;
    slots[slot] = keyed ? ((long) hash << 32) | (entry + 1) : 0;
    entries[keys++] = entry;
    return entry;
  }

  private void growIndex() {
    long[] old = slots;
    slots = new long[2 * old.length];
    entries = Arrays.copyOf(entries, old.length);
    int mask = slots.length - 1;
    for (long value : old) {
      if (value != 0) {
        int slot = (int) (value >>> 32) & mask;
        while (slots[slot] != 0) {
          slot = (slot + 1) & mask;
        }
        slots[slot] = value;
      }
    }
  }

  private void reserve(int more) {
    int needed = used + more;
    if (needed > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(needed, (int) Math.min(2L * bytes.length, capacity)));
    }
  }
}
