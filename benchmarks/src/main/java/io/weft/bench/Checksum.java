package io.weft.bench;

import java.util.List;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;

/** A digest of a bag of rows: every value counts, and their order does not. */
record Checksum(long rows, long sum) {
  static final Checksum EMPTY = new Checksum(0, 0);

  private static final long ODD = 0x9e3779b97f4a7c15L;

  static Checksum of(List<Field> fields, int count, IntFunction<RowData> rows) {
    return of(fields, IntStream.range(0, count).mapToObj(rows));
  }

  static Checksum of(List<Field> fields, Stream<RowData> rows) {
    ToLongFunction<RowData> hasher = hasher(fields);
    return rows.map(row -> new Checksum(1, hasher.applyAsLong(row))).reduce(EMPTY, Checksum::plus);
  }

  static ToLongFunction<RowData> hasher(List<Field> fields) {
    Field.Type[] types = fields.stream().map(Field::type).toArray(Field.Type[]::new);
    return row -> {
      long hash = row.getRowKind().toByteValue() + 1L;
      for (int i = 0; i < types.length; i++) {
        hash = hash * ODD + (row.isNullAt(i) ? ODD : types[i].hash(row, i));
      }
      return mix(hash);
    };
  }

  /** SplitMix64's finalizer: a one-to-one scrambling of all 64 bits. */
  static long mix(long bits) {
    bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
    bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
    return bits ^ (bits >>> 31);
  }

  Checksum plus(Checksum other) {
    return new Checksum(rows + other.rows, sum + other.sum);
  }

  @Override
  public String toString() {
    return "%d rows with checksum %016x".formatted(rows, sum);
  }
}
