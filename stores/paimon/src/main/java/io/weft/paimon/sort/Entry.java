package io.weft.paimon.sort;

import io.weft.paimon.row.PackedRow;
import java.util.Objects;
import org.apache.paimon.KeyValue;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.memory.MemorySegment;
import org.apache.paimon.types.RowKind;
import org.jspecify.annotations.Nullable;

/** One buffered upsert: a header, a binary key, and a value that is binary or packed. Reused. */
final class Entry {

  private static final int SEQUENCE = 0;
  private static final int SIZE = 8;
  private static final int KEY_SIZE = 12;
  private static final int PACKED = 14;
  private static final int HEADER = 16;

  private final BinaryRow key;
  private final BinaryRow binary;
  private final @Nullable PackedRow packed;
  private final KeyValue record = new KeyValue();
  private byte[] bytes = {};
  private MemorySegment[] segments = {};

  /** Without {@code packed}, a row of its own to unpack into, it can show only binary values. */
  Entry(int keyArity, int valueArity, @Nullable PackedRow packed) {
    key = new BinaryRow(keyArity);
    binary = new BinaryRow(valueArity);
    this.packed = packed;
  }

  /** The bytes that an entry takes. The value is a {@link PackedRow} or a {@link BinaryRow}. */
  static int size(BinaryRow key, InternalRow value) {
    return HEADER
        + key.getSizeInBytes()
        + (value instanceof PackedRow row
            ? row.packedSize()
            : ((BinaryRow) value).getSizeInBytes());
  }

  static void write(MemorySegment page, int at, long sequence, BinaryRow key, InternalRow value) {
    page.putLong(at + SEQUENCE, sequence);
    page.putInt(at + SIZE, size(key, value));
    page.putShort(at + KEY_SIZE, (short) key.getSizeInBytes());
    page.putBoolean(at + PACKED, value instanceof PackedRow);
    copy(key, page, at + HEADER);
    int valueAt = at + HEADER + key.getSizeInBytes();
    if (value instanceof PackedRow row) {
      row.pack(page, valueAt);
    } else {
      copy((BinaryRow) value, page, valueAt);
    }
  }

  private static void copy(BinaryRow row, MemorySegment page, int at) {
    if (row.getSegments().length == 1) {
      row.getSegments()[0].copyTo(row.getOffset(), page, at, row.getSizeInBytes());
    } else {
      page.put(at, row.toBytes());
    }
  }

  static int sizeAt(MemorySegment page, int at) {
    return page.getInt(at + SIZE);
  }

  /** Points {@code key} at the key of the entry that was written there. */
  static BinaryRow keyAt(MemorySegment[] page, int at, BinaryRow key) {
    key.pointTo(page, at + HEADER, page[0].getShort(at + KEY_SIZE));
    return key;
  }

  /** Where to copy an entry of this size to, before {@link #decode}. */
  byte[] room(int size) {
    if (size > bytes.length) {
      bytes = new byte[2 * size];
      segments = new MemorySegment[] {MemorySegment.wrap(bytes)};
    }
    return bytes;
  }

  Entry decode() {
    MemorySegment own = segments[0];
    int from = HEADER + keyAt(segments, 0, key).getSizeInBytes();
    int to = sizeAt(own, 0);
    InternalRow value = binary;
    if (own.getBoolean(PACKED)) {
      Objects.requireNonNull(packed).unpack(bytes, from, to);
      value = packed;
    } else {
      binary.pointTo(segments, from, to - from);
    }
    record.replace(key, own.getLong(SEQUENCE), RowKind.INSERT, value);
    return this;
  }

  KeyValue record() {
    return record;
  }
}
