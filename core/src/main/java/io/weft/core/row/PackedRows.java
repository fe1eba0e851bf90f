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
  /** Outside the budgets, and while it grows it is on the heap twice, in each subtask at once. */
  private static final int MAX_BYTES =
      (int) Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 16);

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
          "Cannot copy the rows of one lookup key: they take more than "
              + (MAX_BYTES >> 20)
              + " mb. The limit is a sixteenth of the heap, and at most 1 gb. Select fewer columns, join by a finer key, or raise the heap.");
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
