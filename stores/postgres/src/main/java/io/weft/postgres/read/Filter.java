package io.weft.postgres.read;

import io.weft.postgres.table.Binding;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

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

  /** A test of another condition's truth value, as a format such as {@code NOT %s}. */
  record Truth(String format, Filter operand) implements Filter {
    @Override
    public String sql(Binding table, List<String> parameters) throws IOException {
      return "(" + format.formatted(operand.sql(table, parameters)) + ")";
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
