package io.weft.paimon.parquet;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import org.apache.paimon.shade.org.apache.parquet.bytes.BytesInput;
import org.apache.paimon.shade.org.apache.parquet.bytes.BytesUtils;

/** Which rows of a page are not NULL: a flat column's definition levels, one bit per row. */
final class Presence {

  /** Keeps a packed run's header to one byte, as Parquet's own writer does. */
  private static final int MOST_PACKED_WORDS = 7;

  private long[] words = new long[4];

  /** Marks {@code row}, which is above all marked so far. */
  void set(int row) {
    int word = row >>> 6;
    if (word >= words.length) {
      words = Arrays.copyOf(words, 2 * word);
    }
    words[word] |= 1L << row;
  }

  /** The first {@code rows} bits in Parquet's hybrid of repeated and packed runs. Clears them. */
  BytesInput drain(int rows) throws IOException {
    int whole = rows >>> 6;
    words = Arrays.copyOf(words, Math.max(words.length, whole + 1));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (int from = 0, to; from < whole; from = to) {
      to = from + 1;
      if (isUniform(from)) {
        while (to < whole && words[to] == words[from]) {
          to++;
        }
        BytesUtils.writeUnsignedVarInt(((to - from) * Long.SIZE) << 1, out);
        out.write((int) words[from] & 1);
      } else {
        while (to < whole && to - from < MOST_PACKED_WORDS && !isUniform(to)) {
          to++;
        }
        pack(from, (to - from) * Long.BYTES, out);
      }
    }
    if (rows % Long.SIZE > 0) {
      pack(whole, (rows % Long.SIZE + 7) / Byte.SIZE, out);
    }
    Arrays.fill(words, 0);
    return BytesInput.concat(BytesInput.fromInt(out.size()), BytesInput.from(out));
  }

  private boolean isUniform(int word) {
    return words[word] == 0 || words[word] == -1;
  }

  private void pack(int firstWord, int bytes, ByteArrayOutputStream out) {
    out.write((bytes << 1) | 1);
    for (int i = 0; i < bytes; i++) {
      out.write((int) (words[firstWord + i / Long.BYTES] >>> (Byte.SIZE * (i % Long.BYTES))));
    }
  }
}
