package io.weft.api;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * What a {@link Comparison} found.
 *
 * @param keys how many distinct keys the two sides have together
 * @param missing keys that only the expected side has
 * @param extra keys that only the actual side has
 * @param repeated keys that a side has more than once. Their rows are not compared.
 * @param columns for each column that differs anywhere, the keys at which it does
 */
public record Differences(
    long keys, Found missing, Found extra, Found repeated, Map<String, Found> columns) {
  /** How many keys show one kind of difference, and the first few in the order of their text. */
  public record Found(long count, List<String> samples) {}

  /** Whether the two sides are equal. */
  public boolean isEmpty() {
    return missing.count + extra.count + repeated.count == 0 && columns.isEmpty();
  }

  /** A report of a few lines. */
  @Override
  public String toString() {
    if (isEmpty()) {
      return String.format(Locale.ROOT, "All %,d rows are equal.", keys);
    }
    StringBuilder report =
        new StringBuilder(String.format(Locale.ROOT, "Differences among %,d keys:", keys));
    BiConsumer<String, Found> section =
        (title, found) -> {
          if (found.count > 0) {
            report.append(String.format(Locale.ROOT, "\n%s: %,d", title, found.count));
            found.samples.forEach(sample -> report.append("\n    ").append(sample));
          }
        };
    section.accept("Missing rows", missing);
    section.accept("Extra rows", extra);
    section.accept("Repeated keys", repeated);
    columns.forEach(
        (column, found) -> section.accept("Rows that differ in `" + column + "`", found));
    return report.toString();
  }
}
