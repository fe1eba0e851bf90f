package io.weft.postgres.read;

import io.weft.postgres.table.Binding;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/** A condition that the server is told. */
public sealed interface Filter extends Serializable permits Filter.Raw, Pushed {
  /** The condition in SQL. Its parameters are added to {@code parameters}. */
  String sql(Binding table, List<String> parameters) throws IOException;

  /** A condition that is already SQL, such as the one that picks a slice of the table. */
  record Raw(String text, List<String> values) implements Filter {
    public static final Raw EVERYTHING = new Raw("TRUE", List.of());

    Raw and(Raw other) {
      return new Raw(
          "(%s AND %s)".formatted(text, other.text),
          Stream.concat(values.stream(), other.values.stream()).toList());
    }

    @Override
    public String sql(Binding table, List<String> parameters) {
      parameters.addAll(values);
      return text;
    }
  }
}
