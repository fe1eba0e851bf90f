package io.weft.postgres.write;

import io.weft.postgres.table.Column;
import io.weft.postgres.type.ServerType;
import java.util.List;
import java.util.stream.Stream;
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

  /** The parameter for one value. */
  String single() {
    return "?::" + column.serverType().cast();
  }

  /**
   * The values of a batch. Those travel as text that unnest would flatten, or misread at commas.
   */
  String unnested() {
    ServerType type = column.serverType();
    return type.array() || !type.commas()
        ? "unnest(?::text[])::" + type.cast()
        : "unnest(?::" + type.cast() + "[])";
  }

  static List<Column> columnsOf(List<Input> inputs) {
    return inputs.stream().map(Input::column).toList();
  }

  static List<Input> concat(List<Input> first, List<Input> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
