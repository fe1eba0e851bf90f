package io.weft.lookup.cache;

import io.weft.core.row.Bytes;
import io.weft.core.row.Key;
import io.weft.core.row.PackedRows;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.RowData;

/** The rows that the store gave for one key, with the hashes of their primary keys. */
final class Answer {
  private final byte[] packed;
  private final int keyWords;
  private final long[] ids;

  /**
   * @param packed starts with the key
   */
  private Answer(byte[] packed, int keyWords, long[] ids) {
    this.keyWords = keyWords;
    this.packed = packed;
    this.ids = ids;
  }

  /** Collects an answer. */
  static final class Builder {
    private final Key key;
    private final PackedRows rows;
    private long[] ids = new long[1];
    private int count;

    Builder(Key key) {
      this.key = key;
      this.rows = new PackedRows(key.length() * Long.BYTES);
    }

    void add(long id, byte[] row, int length) {
      rows.add(ByteBuffer.wrap(row), 0, length);
      if (count == ids.length) {
        ids = Arrays.copyOf(ids, 2 * count);
      }
      ids[count++] = id;
    }

    Answer build() {
      byte[] packed = rows.toArray();
      Bytes.putKey(packed, 0, key);
      return new Answer(
          packed, key.length(), count == ids.length ? ids : Arrays.copyOf(ids, count));
    }
  }

  boolean isOf(Key key) {
    return keyWords == key.length() && Bytes.hasKey(packed, 0, key);
  }

  boolean isEmpty() {
    return packed.length == keyWords * Long.BYTES;
  }

  List<RowData> rows(int arity) {
    return isEmpty() ? List.of() : PackedRows.unpack(packed, keyWords * Long.BYTES, arity);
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
