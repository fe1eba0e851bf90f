package io.weft.core.store;

import io.weft.core.row.Bytes;
import io.weft.core.row.Key;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * A heap array of records, which are appended and never changed. A record is the number of its
 * key's words, its value's length, the key and the value, padded to a multiple of 8 bytes.
 *
 * <p>An address is a page's number and a record's offset in one {@code int}.
 */
final class Page {
  static final int MAX_BYTES = 4 << 20;
  static final int NO_ADDRESS = 0;

  /** The bytes in a line of the processor's cache. */
  static final int LINE = 64;

  /** Page 0 is never used, so no address is {@link #NO_ADDRESS} or one of the next few values. */
  static final int MAX_PAGES = 1 << 13;

  private static final int OFFSET_BITS = 19;
  private static final int HEADER = 8;

  final byte[] bytes;
  private final MemorySegment[] segments;

  /** Bytes taken by records, and by those among them that nothing points to. The writer's own. */
  int used;

  int dead;

  /** Written only so that the compiler cannot drop the reads of {@link #warm}. */
  int sink;

  Page(int size) {
    bytes = new byte[size];
    segments = new MemorySegment[] {MemorySegmentFactory.wrap(bytes)};
  }

  static int address(int number, int offset) {
    return number << OFFSET_BITS | offset >>> 3;
  }

  static int numberOf(int address) {
    return address >>> OFFSET_BITS;
  }

  static int offsetOf(int address) {
    return (address & (1 << OFFSET_BITS) - 1) << 3;
  }

  static int recordSize(int keyWords, int valueLength) {
    return (HEADER + keyWords * Long.BYTES + valueLength + 7) & ~7;
  }

  int append(Key key, byte[] value, int from, int length) {
    int offset = used;
    Bytes.putInt(bytes, offset, key.length());
    Bytes.putInt(bytes, offset + Integer.BYTES, length);
    System.arraycopy(value, from, bytes, Bytes.putKey(bytes, offset + HEADER, key), length);
    used += recordSize(key.length(), length);
    return offset;
  }

  int copy(Page from, int offset) {
    int at = used;
    int size = from.sizeAt(offset);
    System.arraycopy(from.bytes, offset, bytes, at, size);
    used += size;
    return at;
  }

  /** Starts to read two cache lines, so that the wait overlaps with others. Any offset will do. */
  void warm(int offset) {
    if (offset >= 0 && offset < bytes.length - LINE - Integer.BYTES) {
      int read = Bytes.getInt(bytes, offset) + Bytes.getInt(bytes, offset + LINE);
      if (read == Integer.MIN_VALUE + 1) {
        sink = read;
      }
    }
  }

  /** The same at a distance from an address, which may be none or lie in a later view's page. */
  static void warm(Page[] pages, int address, int distance) {
    int number = numberOf(address);
    Page page = number < pages.length ? pages[number] : null;
    if (page != null) {
      page.warm(offsetOf(address) + distance);
    }
  }

  boolean hasKey(int offset, Key key) {
    return keyWords(offset) == key.length() && Bytes.hasKey(bytes, offset + HEADER, key);
  }

  void readKey(int offset, Key key) {
    key.clear();
    for (int i = 0; i < keyWords(offset); i++) {
      key.add(Bytes.getLong(bytes, offset + HEADER + i * Long.BYTES));
    }
  }

  int valueOffset(int offset) {
    return offset + HEADER + keyWords(offset) * Long.BYTES;
  }

  int valueLength(int offset) {
    return Bytes.getInt(bytes, offset + Integer.BYTES);
  }

  int sizeAt(int offset) {
    return recordSize(keyWords(offset), valueLength(offset));
  }

  /** The value as a row that points into this page. */
  BinaryRowData row(int offset, int arity) {
    BinaryRowData row = new BinaryRowData(arity);
    row.pointTo(segments, valueOffset(offset), valueLength(offset));
    return row;
  }

  private int keyWords(int offset) {
    return Bytes.getInt(bytes, offset);
  }
}
