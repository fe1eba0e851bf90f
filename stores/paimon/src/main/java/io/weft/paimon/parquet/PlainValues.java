package io.weft.paimon.parquet;

import io.weft.core.row.Bytes;
import java.util.Arrays;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.memory.MemorySegmentUtils;
import org.apache.paimon.shade.org.apache.parquet.bytes.BytesInput;
import org.apache.paimon.shade.org.apache.parquet.column.statistics.Statistics;
import org.apache.paimon.shade.org.apache.parquet.io.api.Binary;
import org.apache.paimon.shade.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** A page's non-NULL values in Parquet's plain encoding: all INT32, all INT64 or all BINARY. */
final class PlainValues {

  /** An odd number whose products differ in their high bits. */
  static final long SPREAD = 0x9E3779B97F4A7C15L;

  private final PrimitiveTypeName type;
  private byte[] bytes = new byte[256];
  private int size;
  private int count;

  PlainValues(PrimitiveTypeName type) {
    this.type = type;
  }

  void addInt(int value) {
    reserve(Integer.BYTES);
    Bytes.putInt(bytes, size, value);
    size += Integer.BYTES;
    count++;
  }

  void addLong(long value) {
    reserve(Long.BYTES);
    Bytes.putLong(bytes, size, value);
    size += Long.BYTES;
    count++;
  }

  void addString(BinaryString value) {
    int length = value.getSizeInBytes();
    addInt(length);
    reserve(length);
    MemorySegmentUtils.copyToBytes(value.getSegments(), value.getOffset(), bytes, size, length);
    size += length;
  }

  /** Adds the value that starts at {@code at} of {@code others}. */
  void add(PlainValues others, int at) {
    int length = others.next(at) - at;
    reserve(length);
    System.arraycopy(others.bytes, at, bytes, size, length);
    size += length;
    count++;
  }

  /** How many values were added since the last {@link #clear}. */
  int count() {
    return count;
  }

  int size() {
    return size;
  }

  /** Valid until the next value is added. */
  BytesInput bytes() {
    return BytesInput.from(bytes, 0, size);
  }

  void clear() {
    size = 0;
    count = 0;
  }

  /** Lets go of all but the first {@code kept} bytes. */
  void trim(int kept) {
    bytes = Arrays.copyOf(bytes, kept);
    size = kept;
  }

  /** An integer itself, or a hash of a text. */
  long fingerprint(int at) {
    if (type != PrimitiveTypeName.BINARY) {
      return type == PrimitiveTypeName.INT32 ? intAt(at) : longAt(at);
    }
    int end = next(at);
    long hash = 0;
    for (; at + Long.BYTES <= end; at += Long.BYTES) {
      hash = (hash ^ longAt(at)) * SPREAD;
      hash ^= hash >>> Integer.SIZE;
    }
    for (; at < end; at++) {
      hash = Long.rotateLeft(hash, Byte.SIZE) ^ (bytes[at] & 0xFF);
    }
    return hash;
  }

  boolean matches(int at, PlainValues others, int otherAt) {
    return Arrays.equals(bytes, at, next(at), others.bytes, otherAt, others.next(otherAt));
  }

  /** Gives {@code statistics} the least and the greatest value. */
  void bound(Statistics<?> statistics) {
    if (size == 0) {
      return;
    }
    if (type == PrimitiveTypeName.BINARY) {
      boundText(statistics);
      return;
    }
    boolean ints = type == PrimitiveTypeName.INT32;
    int width = ints ? Integer.BYTES : Long.BYTES;
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    for (int at = 0; at < size; at += width) {
      long value = ints ? intAt(at) : longAt(at);
      least = Math.min(least, value);
      greatest = Math.max(greatest, value);
    }
    for (long value : new long[] {least, greatest}) {
      if (ints) {
        statistics.updateStats((int) value);
      } else {
        statistics.updateStats(value);
      }
    }
  }

  private void boundText(Statistics<?> statistics) {
    int least = 0;
    int greatest = 0;
    for (int at = next(0); at < size; at = next(at)) {
      if (compareText(at, least) < 0) {
        least = at;
      } else if (compareText(at, greatest) > 0) {
        greatest = at;
      }
    }
    statistics.updateStats(binaryAt(least));
    statistics.updateStats(binaryAt(greatest));
  }

  private int compareText(int a, int b) {
    return Arrays.compareUnsigned(
        bytes, a + Integer.BYTES, next(a), bytes, b + Integer.BYTES, next(b));
  }

  /** Where the value after the one at {@code at} starts. */
  int next(int at) {
    if (type == PrimitiveTypeName.INT64) {
      return at + Long.BYTES;
    }
    return at + Integer.BYTES + (type == PrimitiveTypeName.INT32 ? 0 : intAt(at));
  }

  private int intAt(int at) {
    return Bytes.getInt(bytes, at);
  }

  private long longAt(int at) {
    return Bytes.getLong(bytes, at);
  }

  /** Marked as reused, so that Parquet copies what it keeps. */
  private Binary binaryAt(int at) {
    return Binary.fromReusedByteArray(bytes, at + Integer.BYTES, intAt(at));
  }

  private void reserve(int more) {
    if (more > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
    }
  }
}
