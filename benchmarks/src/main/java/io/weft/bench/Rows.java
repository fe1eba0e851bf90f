package io.weft.bench;

import io.weft.cli.local.Feed;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Makes rows of a key and value columns out of numbers, in a few nanoseconds and with no state. */
final class Rows {
  private final KeyType keys;
  private final long salt;
  private final List<Field> fields;
  private final int keyArity;
  private final Field.Type[] values;

  Rows(Settings settings, List<Field> values) {
    keys = settings.keys;
    salt = Checksum.mix(settings.seed);
    fields = Field.concat(List.of(keys.fields(), values));
    keyArity = keys.fields().size();
    this.values = values.stream().map(Field::type).toArray(Field.Type[]::new);
  }

  List<Field> fields() {
    return fields;
  }

  /** The row of key number {@code key} with NULL values. */
  GenericRowData key(long key) {
    GenericRowData row = new GenericRowData(keyArity + values.length);
    keys.write(row, key, salt);
    return row;
  }

  /** The same with values, each of which depends only on {@code content} and its position. */
  GenericRowData row(long key, long content) {
    GenericRowData row = key(key);
    long random = content ^ salt;
    for (int i = 0; i < values.length; i++) {
      random = Checksum.mix(random + 1);
      row.setField(keyArity + i, values[i].value(random));
    }
    return row;
  }

  /** Deals the numbers below {@code count} to the subtasks in turn. */
  static Feed dealt(int count, IntFunction<RowData> rows) {
    return (subtask, parallelism) -> reader(subtask, parallelism, count, rows::apply);
  }

  /** Makes the row of a number, or none. */
  interface Maker {
    @Nullable RowData make(int number);
  }

  static Feed.Reader reader(int first, int step, int end, Maker rows) {
    long[] next = {first};
    return out -> {
      if (next[0] >= end) {
        return InputStatus.END_OF_INPUT;
      }
      RowData row = rows.make((int) next[0]);
      next[0] += step;
      if (row != null) {
        out.accept(row);
      }
      return InputStatus.MORE_AVAILABLE;
    };
  }
}
