package io.weft.clickhouse.encode;

import io.weft.core.row.Bytes;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.data.binary.BinaryStringData;

/** A growing array of RowBinary. */
final class Output {
  private byte[] bytes = new byte[1 << 12];
  private int size;

  byte[] array() {
    return bytes;
  }

  int size() {
    return size;
  }

  void truncate(int length) {
    size = length;
  }

  /** Appends the lowest {@code width} bytes of a number, or more with its sign extended. */
  void number(long value, int width) {
    reserve(width + Long.BYTES);
    Bytes.putLong(bytes, size, value);
    if (width > Long.BYTES) {
      Arrays.fill(bytes, size + Long.BYTES, size + width, (byte) (value >> 63));
    }
    size += width;
  }

  void number(BigInteger value, int width) {
    for (int done = 0; done < width; done += Long.BYTES) {
      number(value.shiftRight(done * Byte.SIZE).longValue(), Math.min(Long.BYTES, width - done));
    }
  }

  /** A length, seven bits a byte. */
  void length(int length) {
    int rest = length;
    for (; rest > 0x7f; rest >>>= 7) {
      number(rest | 0x80, 1);
    }
    number(rest, 1);
  }

  void zeros(int count) {
    reserve(count);
    Arrays.fill(bytes, size, size + count, (byte) 0);
    size += count;
  }

  void bytes(byte[] source, int offset, int length) {
    reserve(length);
    System.arraycopy(source, offset, bytes, size, length);
    size += length;
  }

  void text(BinaryStringData text) {
    int length = text.getSizeInBytes();
    length(length);
    reserve(length);
    BinarySegmentUtils.copyToBytes(text.getSegments(), text.getOffset(), bytes, size, length);
    size += length;
  }

  private void reserve(int more) {
    if (bytes.length - size < more) {
      bytes = Arrays.copyOf(bytes, Math.addExact(size + size / 2, more));
    }
  }
}
