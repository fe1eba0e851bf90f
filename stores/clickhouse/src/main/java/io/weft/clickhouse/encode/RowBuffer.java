package io.weft.clickhouse.encode;

import io.weft.clickhouse.server.Engine;
import io.weft.core.row.Bytes;
import io.weft.core.row.Key;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;

/**
 * The changes of one batch, encoded and netted. Equal rows with opposite signs cancel, and of the
 * changes to one key of a ReplacingMergeTree the last stays.
 */
public final class RowBuffer {
  private static final int FIRST_CAPACITY = 1 << 8;

  private final Layout layout;
  private final RowWriter writer;
  private final boolean appending;
  private final boolean signed;
  private final boolean versioned;
  private final boolean marked;
  private final Output rows = new Output();
  private final Key words = new Key();

  /** Entry {@code i} is the bytes from {@code starts[i]} to {@code starts[i + 1]}. */
  private int[] starts = new int[FIRST_CAPACITY + 1];

  private long[] hashes = new long[FIRST_CAPACITY];

  /** How often an entry is added, or if negative retracted. */
  private int[] weights = new int[FIRST_CAPACITY];

  /** Open addressing over the identities: an entry's number plus one, or zero. */
  private int[] slots = new int[2 * FIRST_CAPACITY];

  private int entries;
  private int count;
  private long repeatedBytes;

  public RowBuffer(Layout layout) {
    this.layout = layout;
    writer = new RowWriter(layout);
    appending = layout.table().engine().family() == Engine.Family.APPENDING;
    signed = layout.table().engine().isSigned();
    versioned = layout.ownVersion() != null;
    marked = layout.ownMarker() != null;
  }

  /** The rows that it would send. */
  public int count() {
    return count;
  }

  /** What it holds, with rows that have been netted away, and those that it would send again. */
  public long bytes() {
    return rows.size() + repeatedBytes + (long) entries * (Long.BYTES + 4 * Integer.BYTES);
  }

  public void add(RowData row) {
    int start = rows.size();
    writer.identity(row, rows);
    if (appending) {
      count++;
      return;
    }
    int weight = RowDataUtil.isAccumulateMsg(row) ? 1 : -1;
    if (entries == weights.length) {
      grow();
    }
    long hash = hash(start);
    int slot = find(hash, start);
    int known = slots[slot] - 1;
    if (signed && known >= 0) {
      int repeats =
          Math.max(1, Math.abs(weights[known] + weight)) - Math.max(1, Math.abs(weights[known]));
      repeatedBytes += (long) repeats * (rows.size() - start + Long.BYTES + 1);
      rows.truncate(start);
      weigh(known, weights[known] + weight);
      return;
    }
    if (!signed && weight < 0 && layout.marker() == null) {
      throw layout.lacksMarker();
    }
    writer.others(row, weight < 0, rows);
    if (known >= 0) {
      weigh(known, 0);
    }
    hashes[entries] = hash;
    weights[entries] = weight;
    count++;
    slots[slot] = ++entries;
    starts[entries] = rows.size();
  }

  private void weigh(int entry, int weight) {
    count += Math.abs(weight) - Math.abs(weights[entry]);
    weights[entry] = weight;
  }

  /** Stored as the version in a VersionedCollapsingMergeTree, so it must never change. */
  private long hash(int start) {
    int end = rows.size();
    rows.zeros(Long.BYTES);
    rows.truncate(end);
    words.clear();
    words.add(end - start);
    for (int at = start; at < end; at += Long.BYTES) {
      words.add(Bytes.getLong(rows.array(), at));
    }
    return words.hash();
  }

  /**
   * The slot of the identity that ends the rows, or a free one. No identity is a prefix of another.
   */
  private int find(long hash, int start) {
    byte[] bytes = rows.array();
    int length = rows.size() - start;
    for (int slot = Key.spread(hash, slots.length); ; slot = (slot + 1) & (slots.length - 1)) {
      int entry = slots[slot] - 1;
      if (entry < 0
          || (hashes[entry] == hash
              && Arrays.equals(
                  bytes, starts[entry], starts[entry] + length, bytes, start, start + length))) {
        return slot;
      }
    }
  }

  private void grow() {
    starts = Arrays.copyOf(starts, 2 * entries + 1);
    hashes = Arrays.copyOf(hashes, 2 * entries);
    weights = Arrays.copyOf(weights, 2 * entries);
    int[] old = slots;
    slots = new int[4 * entries];
    for (int held : old) {
      if (held != 0) {
        int slot = Key.spread(hashes[held - 1], slots.length);
        while (slots[slot] != 0) {
          slot = (slot + 1) & (slots.length - 1);
        }
        slots[slot] = held;
      }
    }
  }

  /**
   * Empties the buffer into rows of {@link Layout#columns}. Retractions come first, as a
   * CollapsingMergeTree needs, in whatever order they arrived.
   *
   * @param version for a ReplacingMergeTree: that of deleted rows. The others get the next one, so
   *     that a row which moves within its sorting key outlives its own retraction.
   */
  public byte[] drain(long version) {
    byte[] body = appending ? Arrays.copyOf(rows.array(), rows.size()) : netted(version);
    rows.truncate(0);
    Arrays.fill(slots, 0);
    entries = 0;
    count = 0;
    repeatedBytes = 0;
    return body;
  }

  private byte[] netted(long version) {
    int suffix = (versioned ? Long.BYTES : 0) + (signed || marked ? 1 : 0);
    int size = 0;
    for (int i = 0; i < entries; i++) {
      size += Math.abs(weights[i]) * (starts[i + 1] - starts[i] + suffix);
    }
    ByteBuffer body = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    for (int sign = -1; sign <= 1; sign += 2) {
      for (int i = 0; i < entries; i++) {
        for (int copies = weights[i] * sign; copies > 0; copies--) {
          body.put(rows.array(), starts[i], starts[i + 1] - starts[i]);
          if (versioned) {
            body.putLong(signed ? hashes[i] : version + Math.max(sign, 0));
          }
          if (signed || marked) {
            body.put((byte) (signed ? sign : sign < 0 ? 1 : 0));
          }
        }
      }
    }
    return body.array();
  }
}
