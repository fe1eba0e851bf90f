package io.weft.postgres.write;

import io.weft.postgres.table.Column;
import org.jspecify.annotations.Nullable;

/** A column, and where a change holds its value. */
record Input(Column column, Source source) {
  interface Source {
    @Nullable Object of(Change change);
  }

  @Nullable String text(Change change) {
    Object value = source.of(change);
    return value == null ? null : column.codec().print(value);
  }
}
