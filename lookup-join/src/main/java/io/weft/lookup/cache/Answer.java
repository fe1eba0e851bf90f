package io.weft.lookup.cache;

import io.weft.core.row.PackedRows;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.RowData;

/** The rows that the store gave for one key, with the hashes of their primary keys. */
final class Answer {
  private final byte[] packed;
  private final long[] ids;

  private Answer(byte[] packed, long[] ids) {
    this.packed = packed;
    this.ids = ids;
  }

  /** Collects an answer. */
  static final class Builder {
    private final PackedRows rows = new PackedRows(0);
    private long[] ids = new long[1];
    private int count;

    void add(long id, byte[] row, int length) {
      rows.add(ByteBuffer.wrap(row), 0, length);
      if (count == ids.length) {
        ids = Arrays.copyOf(ids, 2 * count);
      }
      ids[count++] = id;
    }

    Answer build() {
      return new Answer(rows.toArray(), count == ids.length ? ids : Arrays.copyOf(ids, count));
    }
  }

  List<RowData> rows(int arity) {
    return PackedRows.unpack(packed, 0, arity);
  }

  int count() {
    return ids.length;
  }

  long id(int row) {
    return ids[row];
  }

  long bytes() {
    return packed.length + (long) ids.length * Long.BYTES;
  }
}
