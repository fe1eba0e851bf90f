package io.weft.core.row;

import java.util.stream.IntStream;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * Copies the first columns of rows that a {@link RowEncoder} made, without decoding them. The copy
 * has the bytes that encoding those columns alone would give, so it equals any other such row.
 * Thread-safe.
 */
public final class LeadingColumns {
  private static final int OWN_LENGTH = -1;

  private final int arity;
  private final int bitBytes;
  private final int fixedBytes;

  /** The columns whose slot may hold, in its upper half, the offset of a value behind the slots. */
  private final int[] pointing;

  /** The room that each of those values has there. */
  private final int[] rooms;

  public LeadingColumns(RowType type) {
    arity = type.getFieldCount();
    bitBytes = BinaryRowData.calculateBitSetWidthInBytes(arity);
    fixedBytes = BinaryRowData.calculateFixPartSizeInBytes(arity);
    pointing =
        IntStream.range(0, arity)
            .filter(column -> !BinaryRowData.isInFixedLengthPart(type.getTypeAt(column)))
            .toArray();
    rooms = IntStream.of(pointing).map(column -> roomOf(type.getTypeAt(column))).toArray();
  }

  private static int roomOf(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case DECIMAL -> 2 * Long.BYTES;
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Long.BYTES;
      default -> OWN_LENGTH;
    };
  }

  /** The row must lie in one heap segment. */
  public BinaryRowData copyOf(BinaryRowData row) {
    MemorySegment from = row.getSegments()[0];
    byte[] source = from.getArray();
    int start = row.getOffset();
    int slots = start + BinaryRowData.calculateBitSetWidthInBytes(row.getArity());
    int values = row.getFixedLengthPartSize();
    int end = values;
    for (int i = 0; i < pointing.length; i++) {
      long slot = from.getLong(slots + pointing[i] * Long.BYTES);
      if (offsetIn(slot) > 0) {
        end = offsetIn(slot) + (rooms[i] == OWN_LENGTH ? ((int) slot + 7) & ~7 : rooms[i]);
      }
    }

    byte[] bytes = new byte[fixedBytes + end - values];
    MemorySegment to = MemorySegmentFactory.wrap(bytes);
    int bits = BinaryRowData.HEADER_SIZE_IN_BITS + arity;
    System.arraycopy(source, start, bytes, 0, bits / Byte.SIZE);
    if (bits % Byte.SIZE > 0) {
      bytes[bits / Byte.SIZE] =
          (byte) (source[start + bits / Byte.SIZE] & ~(-1 << bits % Byte.SIZE));
    }
    System.arraycopy(source, slots, bytes, bitBytes, fixedBytes - bitBytes);
    System.arraycopy(source, start + values, bytes, fixedBytes, end - values);
    for (int column : pointing) {
      int at = bitBytes + column * Long.BYTES;
      long slot = to.getLong(at);
      if (offsetIn(slot) > 0) {
        to.putLong(at, slot - ((long) (values - fixedBytes) << Integer.SIZE));
      }
    }
    BinaryRowData copy = new BinaryRowData(arity);
    copy.pointTo(to, 0, bytes.length);
    return copy;
  }

  /** It is 0 for a NULL, and negative for a short value that lies in the slot itself. */
  private static int offsetIn(long slot) {
    return (int) (slot >>> Integer.SIZE);
  }
}
