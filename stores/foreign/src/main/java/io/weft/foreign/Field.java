package io.weft.foreign;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A column that is read.
 *
 * @param metadata the key of a metadata column, or null for a stored one
 */
public record Field(RowType.RowField declared, @Nullable String metadata) implements Serializable {
  String name() {
    return declared.getName();
  }

  public static RowType typeOf(List<Field> fields) {
    return new RowType(false, fields.stream().map(Field::declared).toList());
  }
}
