package io.weft.postgres.read;

import io.weft.postgres.table.Binding;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A condition on a table's declared columns, with the answer that Flink would give. */
public sealed interface Filter extends Serializable {
  /** The condition in SQL. Its parameters are added to {@code parameters}. */
  String sql(Binding table, List<String> parameters) throws IOException;

  /** AND or OR. */
  record Junction(String operator, List<Filter> parts) implements Filter {
    @Override
    public String sql(Binding table, List<String> parameters) throws IOException {
      StringJoiner all = new StringJoiner(" " + operator + " ", "(", ")");
      for (Filter part : parts) {
        all.add(part.sql(table, parameters));
      }
      return all.toString();
    }
  }

  /** What can be asked of a value, or of a truth value that is null for unknown. */
  enum Test {
    NOT("NOT %s"),
    IS_TRUE("%s IS TRUE"),
    IS_FALSE("%s IS FALSE"),
    IS_NOT_TRUE("%s IS NOT TRUE"),
    IS_NOT_FALSE("%s IS NOT FALSE"),
    IS_NULL("%s IS NULL"),
    IS_NOT_NULL("%s IS NOT NULL");

    private final String format;

    Test(String format) {
      this.format = format;
    }

    @Nullable Boolean of(@Nullable Object value) {
      if (value == null && this == NOT) {
        return null;
      }
      return switch (this) {
        case IS_TRUE -> Boolean.TRUE.equals(value);
        case IS_FALSE, NOT -> Boolean.FALSE.equals(value);
        case IS_NOT_TRUE -> !Boolean.TRUE.equals(value);
        case IS_NOT_FALSE -> !Boolean.FALSE.equals(value);
        case IS_NULL -> value == null;
        case IS_NOT_NULL -> value != null;
      };
    }
  }

  /** A test of another condition's truth value. */
  record Truth(Test test, Filter operand) implements Filter {
    @Override
    public String sql(Binding table, List<String> parameters) throws IOException {
      return "(" + test.format.formatted(operand.sql(table, parameters)) + ")";
    }
  }

  /** A column as Flink reads it: a boolean, or the operand of a test for NULL. */
  record Value(String column) implements Filter {
    @Override
    public String sql(Binding table, List<String> parameters) throws IOException {
      return AsRead.expression(table.columns(List.of(column)).get(0));
    }
  }

  /** A column against a literal, which is cast to {@code type}. */
  record Comparison(String column, String operator, String literal, String type) implements Filter {
    @Override
    public String sql(Binding table, List<String> parameters) throws IOException {
      parameters.add(literal);
      // Flink orders text by its UTF-8 bytes, whatever the database's collation and encoding.
      boolean ordersText = type.equals("text") && Set.of("<", "<=", ">", ">=").contains(operator);
      String side = ordersText ? "convert_to(%s, 'UTF8')" : "%s";
      return "(%s %s %s)"
          .formatted(
              side.formatted(new Value(column).sql(table, parameters)),
              operator,
              side.formatted("?::" + type));
    }
  }

  /** A condition that is already SQL, such as the one that picks a slice of the table. */
  record Raw(String text, List<String> values) implements Filter {
    public static final Raw EVERYTHING = new Raw("TRUE", List.of());

    @Override
    public String sql(Binding table, List<String> parameters) {
      parameters.addAll(values);
      return text;
    }
  }
}
