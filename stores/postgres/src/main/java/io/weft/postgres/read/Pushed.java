package io.weft.postgres.read;

import io.weft.core.filter.RowFilter;
import io.weft.core.filter.RowFilters;
import io.weft.postgres.table.Binding;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.apache.flink.table.expressions.ResolvedExpression;

/** A query's filter for which the server can give Flink's answer. */
record Pushed(RowFilter filter) implements Filter {
  static Optional<Pushed> of(ResolvedExpression offered) {
    return RowFilters.of(offered)
        .filter(filter ->
            filter
                .leaves()
                .allMatch(leaf ->
                    !(leaf instanceof RowFilter.Comparison comparison)
                        || isReadAsWritten(comparison.literal())))
        .map(Pushed::new);
  }

  /** The server has no NUL in text, no nanoseconds, and only ISO 8601's plain years. */
  private static boolean isReadAsWritten(Object literal) {
    if (literal instanceof LocalDateTime time) {
      return isReadAsWritten(time.toLocalDate())
          && time.get(ChronoField.NANO_OF_SECOND) % 1000 == 0;
    }
    if (literal instanceof LocalDate date) {
      return date.getYear() >= 1 && date.getYear() <= 9999;
    }
    return literal.toString().indexOf('\0') < 0;
  }

  @Override
  public String sql(Binding table, List<String> parameters) throws IOException {
    return sql(filter, table, parameters);
  }

  private static String sql(RowFilter filter, Binding table, List<String> parameters)
      throws IOException {
    if (filter instanceof RowFilter.Junction junction) {
      StringJoiner all = new StringJoiner(junction.any() ? " OR " : " AND ", "(", ")");
      for (RowFilter part : junction.parts()) {
        all.add(sql(part, table, parameters));
      }
      return all.toString();
    }
    if (filter instanceof RowFilter.Truth truth) {
      return "(" + truth.check().sql(sql(truth.operand(), table, parameters)) + ")";
    }
    String column =
        AsRead.expression(table.columns(List.of(((RowFilter.OnColumn) filter).column())).get(0));
    if (!(filter instanceof RowFilter.Comparison comparison)) {
      return column;
    }
    Object literal = comparison.literal();
    parameters.add(literal.toString());
    // Flink orders text by its UTF-8 bytes, whatever the database's collation and encoding.
    boolean ordersText = literal instanceof String && comparison.relation().orders();
    String side = ordersText ? "convert_to(%s, 'UTF8')" : "%s";
    return "(%s %s %s)"
        .formatted(
            side.formatted(column),
            comparison.relation().sql,
            side.formatted("?::" + typeOf(literal)));
  }

  private static String typeOf(Object literal) {
    return switch (literal) {
      case BigDecimal _ -> "numeric";
      case Number _ -> "int8";
      case LocalDate _ -> "date";
      case Temporal _ -> "timestamp";
      case Boolean _ -> "bool";
      default -> "text";
    };
  }
}
