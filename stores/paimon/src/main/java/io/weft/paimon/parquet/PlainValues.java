package io.weft.paimon.parquet;

import io.weft.core.row.Bytes;
import java.util.Arrays;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.memory.MemorySegmentUtils;
import org.apache.paimon.shade.org.apache.parquet.bytes.BytesInput;
import org.apache.paimon.shade.org.apache.parquet.column.statistics.Statistics;
import org.apache.paimon.shade.org.apache.parquet.column.values.ValuesWriter;
import org.apache.paimon.shade.org.apache.parquet.io.api.Binary;
import org.apache.paimon.shade.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** A page's non-NULL values in Parquet's plain encoding: all INT32, all INT64 or all BINARY. */
final class PlainValues {

  private final PrimitiveTypeName type;
  private byte[] bytes = new byte[256];
  private int size;

  PlainValues(PrimitiveTypeName type) {
    this.type = type;
  }

  void addInt(int value) {
    reserve(Integer.BYTES);
    Bytes.putInt(bytes, size, value);
    size += Integer.BYTES;
  }

  void addLong(long value) {
    reserve(Long.BYTES);
    Bytes.putLong(bytes, size, value);
    size += Long.BYTES;
  }

  void addString(BinaryString value) {
    int length = value.getSizeInBytes();
    addInt(length);
    reserve(length);
    MemorySegmentUtils.copyToBytes(value.getSegments(), value.getOffset(), bytes, size, length);
    size += length;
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
  }

  void copyTo(ValuesWriter writer) {
    for (int at = 0; at < size; at = next(at)) {
      switch (type) {
        case INT32 -> writer.writeInteger(intAt(at));
        case INT64 -> writer.writeLong(longAt(at));
        default -> writer.writeBytes(binaryAt(at));
      }
    }
  }

  /** Gives {@code statistics} the least and the greatest value. */
  void bound(Statistics<?> statistics) {
    if (size == 0) {
      return;
    }
    int least = 0;
    int greatest = 0;
    for (int at = next(0); at < size; at = next(at)) {
      if (compare(at, least) < 0) {
        least = at;
      } else if (compare(at, greatest) > 0) {
        greatest = at;
      }
    }
    for (int at : new int[] {least, greatest}) {
      switch (type) {
        case INT32 -> statistics.updateStats(intAt(at));
        case INT64 -> statistics.updateStats(longAt(at));
        default -> statistics.updateStats(binaryAt(at));
      }
    }
  }

  private int compare(int a, int b) {
    if (type == PrimitiveTypeName.INT64) {
      return Long.compare(longAt(a), longAt(b));
    }
    return type == PrimitiveTypeName.INT32
        ? Integer.compare(intAt(a), intAt(b))
        : Arrays.compareUnsigned(
            bytes, a + Integer.BYTES, next(a), bytes, b + Integer.BYTES, next(b));
  }

  private int next(int at) {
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
