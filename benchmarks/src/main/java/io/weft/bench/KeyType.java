package io.weft.bench;

import java.util.List;
import org.apache.flink.table.data.GenericRowData;

/** How row numbers become keys. Different numbers always give different keys. */
enum KeyType {
  DENSE,
  RANDOM,
  STRING,
  COMPOSITE;

  List<Field> fields() {
    return switch (this) {
      case DENSE, RANDOM -> List.of(new Field("k", Field.Type.BIGINT));
      case STRING -> List.of(new Field("k", Field.Type.STRING));
      case COMPOSITE ->
          List.of(new Field("k", Field.Type.BIGINT), new Field("line", Field.Type.INT));
    };
  }

  /** Writes the key to the first fields of {@code row}. */
  void write(GenericRowData row, long number, long salt) {
    switch (this) {
      case DENSE -> row.setField(0, number);
      case RANDOM -> row.setField(0, Checksum.mix(number + salt));
      case STRING -> row.setField(0, Field.text(Checksum.mix(number + salt), 16));
      case COMPOSITE -> {
        row.setField(0, Checksum.mix(number / 8 + salt));
        row.setField(1, (int) (number % 8));
      }
    }
  }
}
