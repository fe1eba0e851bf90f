package io.weft.paimon.sort;

import java.util.function.IntFunction;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.RowType;

/**
 * A stable radix sort into Paimon's order of keys, which have no NULLs.
 *
 * <p>A key is a series of <em>chunks</em> that compare as unsigned longs: one per integer, and one
 * per seven bytes of text. Only records that tie on a chunk are read again for the next.
 */
final class KeySort {

  private static final int TEXT_BYTES = Long.BYTES - 1;
  private static final int DIGITS = 1 << Byte.SIZE;
  private static final int FEW = 32;

  private final DataTypeRoot[] columns;
  private final IntFunction<InternalRow> keyOf;
  private final int[] records;
  private final long[] chunks;
  private final int[] spareRecords;
  private final long[] spareChunks;

  static boolean canSort(RowType key) {
    return key.getFieldTypes().stream()
        .allMatch(type ->
            type.is(DataTypeRoot.DATE)
                || type.isAnyOf(DataTypeFamily.INTEGER_NUMERIC, DataTypeFamily.CHARACTER_STRING));
  }

  /** Sorts the first {@code count} of {@code records}. */
  static void sort(RowType key, int[] records, int count, IntFunction<InternalRow> keyOf) {
    new KeySort(key, records, count, keyOf).byChunk(0, count, 0, 0);
  }

  private KeySort(RowType key, int[] records, int count, IntFunction<InternalRow> keyOf) {
    columns = key.getFieldTypes().stream().map(DataType::getTypeRoot).toArray(DataTypeRoot[]::new);
    this.keyOf = keyOf;
    this.records = records;
    chunks = new long[count];
    spareRecords = new int[count];
    spareChunks = new long[count];
  }

  private void byChunk(int from, int to, int column, int skipped) {
    if (column == columns.length) {
      return;
    }
    for (int i = from; i < to; i++) {
      chunks[i] = chunk(keyOf.apply(records[i]), column, skipped);
    }
    byDigit(from, to);
    boolean text = columns[column].getFamilies().contains(DataTypeFamily.CHARACTER_STRING);
    for (int start = from, end; start < to; start = end) {
      end = start + 1;
      while (end < to && chunks[end] == chunks[start]) {
        end++;
      }
      if (end - start == 1) {
        continue;
      }
      if (text && (chunks[start] & 0xFF) > TEXT_BYTES) {
        byChunk(start, end, column, skipped + TEXT_BYTES);
      } else {
        byChunk(start, end, column + 1, 0);
      }
    }
  }

  private long chunk(InternalRow key, int column, int skipped) {
    return switch (columns[column]) {
      case TINYINT -> key.getByte(column) ^ Long.MIN_VALUE;
      case SMALLINT -> key.getShort(column) ^ Long.MIN_VALUE;
      case INTEGER, DATE -> key.getInt(column) ^ Long.MIN_VALUE;
      case BIGINT -> key.getLong(column) ^ Long.MIN_VALUE;
      default -> chunk(key.getString(column), skipped);
    };
  }

  /** Seven bytes, padded with zeros, and then how many of them are real, or 8 if more follow. */
  private static long chunk(BinaryString text, int skipped) {
    int left = text.getSizeInBytes() - skipped;
    long chunk = 0;
    for (int i = 0; i < TEXT_BYTES; i++) {
      chunk = (chunk | (i < left ? text.byteAt(skipped + i) & 0xFF : 0)) << Byte.SIZE;
    }
    return chunk | Math.min(left, TEXT_BYTES + 1);
  }

  /** Deals the range out by the highest eight bits in which its chunks differ. */
  private void byDigit(int from, int to) {
    if (to - from <= FEW) {
      byInsertion(from, to);
      return;
    }
    long differing = 0;
    for (int i = from; i < to; i++) {
      differing |= chunks[i] ^ chunks[from];
    }
    if (differing == 0) {
      return;
    }
    int shift = Math.max(0, Long.SIZE - Byte.SIZE - Long.numberOfLeadingZeros(differing));
    int[] next = new int[DIGITS + 1];
    next[0] = from;
    for (int i = from; i < to; i++) {
      next[digit(chunks[i], shift) + 1]++;
    }
    for (int digit = 0; digit < DIGITS; digit++) {
      next[digit + 1] += next[digit];
    }
    for (int i = from; i < to; i++) {
      int at = next[digit(chunks[i], shift)]++;
      spareChunks[at] = chunks[i];
      spareRecords[at] = records[i];
    }
    System.arraycopy(spareChunks, from, chunks, from, to - from);
    System.arraycopy(spareRecords, from, records, from, to - from);
    for (int digit = 0; digit < DIGITS; digit++) {
      byDigit(digit == 0 ? from : next[digit - 1], next[digit]);
    }
  }

  private static int digit(long chunk, int shift) {
    return (int) (chunk >>> shift) & (DIGITS - 1);
  }

  private void byInsertion(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long chunk = chunks[i];
      int record = records[i];
      int at = i;
      for (; at > from && Long.compareUnsigned(chunks[at - 1], chunk) > 0; at--) {
        chunks[at] = chunks[at - 1];
        records[at] = records[at - 1];
      }
      chunks[at] = chunk;
      records[at] = record;
    }
  }
}
