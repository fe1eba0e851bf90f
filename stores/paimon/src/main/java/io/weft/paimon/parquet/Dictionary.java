package io.weft.paimon.parquet;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import org.apache.paimon.shade.org.apache.parquet.bytes.BytesInput;
import org.apache.paimon.shade.org.apache.parquet.bytes.BytesUtils;
import org.apache.paimon.shade.org.apache.parquet.column.Encoding;
import org.apache.paimon.shade.org.apache.parquet.column.ParquetProperties;
import org.apache.paimon.shade.org.apache.parquet.column.page.DictionaryPage;
import org.apache.paimon.shade.org.apache.parquet.column.page.PageWriter;
import org.apache.paimon.shade.org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.paimon.shade.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * A column chunk's distinct values, numbered as they first appear. It gives up when Parquet's own
 * would: if the first page gains nothing, or the values outgrow a dictionary page.
 */
final class Dictionary {

  /** What Parquet's writer calls both the dictionary and its users, in version 1 of the format. */
  @SuppressWarnings("deprecation")
  static final Encoding ENCODING = Encoding.PLAIN_DICTIONARY;

  private static final int MIN_SLOTS = 64;

  private final ParquetProperties properties;
  private final PlainValues values;

  /** Whether different values can have the same fingerprint. */
  private final boolean text;

  // By number: each value's fingerprint, and where it is in values.
  private long[] fingerprints = new long[MIN_SLOTS / 4];
  private int[] offsets = new int[MIN_SLOTS / 4];
  private int count;

  /** An open-addressing table of numbers plus one; 0 is free. */
  private int[] slots = new int[MIN_SLOTS];

  // The part of the values that encoded pages refer to.
  private int usedCount;
  private int usedBytes;

  private boolean givenUp;

  Dictionary(PrimitiveTypeName type, ParquetProperties properties) {
    this.properties = properties;
    values = new PlainValues(type);
    text = type == PrimitiveTypeName.BINARY;
  }

  /** The page's values as numbers, or null if this and all later pages must be plain. */
  @Nullable BytesInput encode(PlainValues page) throws IOException {
    if (givenUp) {
      return null;
    }
    int[] numbers = new int[page.count()];
    for (int i = 0, at = 0; i < numbers.length; i++, at = page.next(at)) {
      numbers[i] = numberOf(page, at);
    }
    // Where every value is new, a first page can only grow.
    if (values.size() <= properties.getDictionaryPageSizeThreshold()
        && (usedCount > 0 || values.size() < page.size())) {
      BytesInput encoded = pack(numbers);
      if (usedCount > 0 || encoded.size() + values.size() < page.size()) {
        usedCount = count;
        usedBytes = values.size();
        return encoded;
      }
    }
    givenUp = true;
    slots = new int[0];
    offsets = new int[0];
    fingerprints = new long[0];
    values.trim(usedBytes);
    return null;
  }

  private int numberOf(PlainValues page, int at) {
    long fingerprint = page.fingerprint(at);
    int slot = slotOf(fingerprint);
    for (; slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
      int number = slots[slot] - 1;
      if (fingerprints[number] == fingerprint
          && (!text || values.matches(offsets[number], page, at))) {
        return number;
      }
    }
    fingerprints[count] = fingerprint;
    offsets[count] = values.size();
    values.add(page, at);
    slots[slot] = ++count;
    if (count == offsets.length) {
      grow();
    }
    return count - 1;
  }

  private int slotOf(long fingerprint) {
    return (int)
        ((fingerprint * PlainValues.SPREAD) >>> Long.numberOfLeadingZeros(slots.length - 1));
  }

  private void grow() {
    fingerprints = Arrays.copyOf(fingerprints, 2 * count);
    offsets = Arrays.copyOf(offsets, 2 * count);
    slots = new int[2 * slots.length];
    for (int number = 0; number < count; number++) {
      int slot = slotOf(fingerprints[number]);
      while (slots[slot] != 0) {
        slot = (slot + 1) & (slots.length - 1);
      }
      slots[slot] = number + 1;
    }
  }

  /** The width of a number in bits, then the numbers in repeated and packed runs. */
  private BytesInput pack(int[] numbers) throws IOException {
    int width = BytesUtils.getWidthFromMaxInt(count - 1);
    try (var runs =
        new RunLengthBitPackingHybridEncoder(
            width,
            properties.getInitialSlabSize(),
            properties.getPageSizeThreshold(),
            properties.getAllocator())) {
      for (int number : numbers) {
        runs.writeInt(number);
      }
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      out.write(width);
      runs.toBytes().writeAllTo(out);
      return BytesInput.from(out);
    }
  }

  /** Writes the dictionary's page, if any other refers to it. */
  void writeTo(PageWriter pages) throws IOException {
    if (usedCount > 0) {
      pages.writeDictionaryPage(new DictionaryPage(values.bytes(), usedCount, ENCODING));
    }
  }
}
