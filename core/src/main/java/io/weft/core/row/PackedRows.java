package io.weft.core.row;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;

/** The rows of one key in a single array, each behind its length: the entry of a cache. */
public final class PackedRows {
  private static final int MAX_BYTES = 1 << 30;

  private byte[] bytes;
  private int size;

  /** Starts with {@code header} bytes that are the caller's to fill. */
  public PackedRows(int header) {
    bytes = new byte[header];
    size = header;
  }

  public void add(ByteBuffer row, int offset, int length) {
    long end = (long) size + Integer.BYTES + length;
    if (end > MAX_BYTES) {
      throw new IllegalStateException(
          "Cannot look up a key whose rows take more than 1 gb outside a memory replica. Select"
              + " fewer columns, or raise 'weft.cache.memory' so that the table fits.");
    }
    if (end > bytes.length) {
      bytes = Arrays.copyOf(bytes, (int) Math.min(MAX_BYTES, Math.max(end, 2L * size)));
    }
    Bytes.putInt(bytes, size, length);
    row.get(offset, bytes, size + Integer.BYTES, length);
    size = (int) end;
  }

  public byte[] toArray() {
    return size == bytes.length ? bytes : Arrays.copyOf(bytes, size);
  }

  /** Rows that point into {@code packed}, which must never change afterwards. */
  public static List<RowData> unpack(byte[] packed, int header, int arity) {

    MemorySegment[] segments = {MemorySegmentFactory.wrap(packed)};
    List<RowData> rows = new ArrayList<>(1);
    for (int at = header; at < packed.length; ) {
      int length = Bytes.getInt(packed, at);
      BinaryRowData row = new BinaryRowData(arity);
      row.pointTo(segments, at + Integer.BYTES, length);
      rows.add(row);
      at += Integer.BYTES + length;
    }
    return rows;
  }
}
