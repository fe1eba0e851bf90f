package io.weft.postgres.read;

import io.weft.postgres.table.Binding;
import io.weft.postgres.table.Column;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/** Applies filters to the rows that the server returns, where it must not be sent them. */
public final class Sieve {
  private final Binding table;
  private final List<Column> columns;
  private final Term all;

  /** A row's values by position in {@link #columns()}. Only those asked for are parsed. */
  public interface Fields {
    @Nullable Object at(int position) throws SQLException, IOException;
  }

  /** A value, or a truth value that is null for unknown. */
  private interface Term {
    @Nullable Object of(Fields row) throws SQLException, IOException;
  }

  Sieve(Binding table, List<Column> wanted, List<Filter> filters) throws IOException {
    this.table = table;
    this.columns = new ArrayList<>(wanted);
    this.all = compile(new Filter.Junction("AND", filters));
  }

  /** The wanted columns, then those that only the filters read. */
  public List<Column> columns() {
    return columns;
  }

  public boolean passes(Fields row) throws SQLException, IOException {
    return Boolean.TRUE.equals(all.of(row));
  }

  private Term compile(Filter filter) throws IOException {
    if (filter instanceof Filter.Junction junction) {
      List<Term> parts = new ArrayList<>();
      for (Filter part : junction.parts()) {
        parts.add(compile(part));
      }
      return junction(parts, junction.operator().equals("OR"));
    }
    if (filter instanceof Filter.Truth truth) {
      Term operand = compile(truth.operand());
      return row -> truth.test().of(operand.of(row));
    }
    if (filter instanceof Filter.Comparison comparison) {
      Term column = column(comparison.column());
      Predicate<Object> holds = predicate(comparison);
      return row -> {
        Object value = column.of(row);
        return value == null ? null : holds.test(value);
      };
    }
    return column(((Filter.Value) filter).column());
  }

  /** One part that is {@code decisive} decides: true for OR, false for AND. */
  private static Term junction(List<Term> parts, Boolean decisive) {
    return row -> {
      boolean unknown = false;
      for (Term part : parts) {
        Object value = part.of(row);
        if (decisive.equals(value)) {
          return decisive;
        }
        unknown |= value == null;
      }
      return unknown ? null : !decisive;
    };
  }

  private Term column(String name) throws IOException {
    if (columns.stream().noneMatch(column -> column.declared().getName().equals(name))) {
      columns.addAll(table.columns(List.of(name)));
    }
    int at = columns.stream().map(column -> column.declared().getName()).toList().indexOf(name);
    return row -> row.at(at);
  }

  private static Predicate<Object> predicate(Filter.Comparison comparison) {
    if (comparison.operator().equals("LIKE")) {
      String[] pieces = comparison.literal().split("%", -1);
      return value -> isLike(value.toString(), pieces);
    }
    ToIntFunction<Object> order = against(comparison.literal(), comparison.type());
    IntPredicate holds =
        switch (comparison.operator()) {
          case "=" -> sign -> sign == 0;
          case "<>" -> sign -> sign != 0;
          case "<" -> sign -> sign < 0;
          case "<=" -> sign -> sign <= 0;
          case ">" -> sign -> sign > 0;
          case ">=" -> sign -> sign >= 0;
          default -> throw new IllegalArgumentException(comparison.operator());
        };
    return value -> holds.test(order.applyAsInt(value));
  }

  /** Compares a column's value with a literal, as {@link Filters} has written it. */
  private static ToIntFunction<Object> against(String literal, String type) {
    return switch (type) {
      case "text" -> against(StringData.class, StringData.fromString(literal));
      case "bool" -> against(Boolean.class, Boolean.valueOf(literal));
      case "date" -> against(Integer.class, (int) LocalDate.parse(literal).toEpochDay());
      case "timestamp" ->
          against(
              TimestampData.class, TimestampData.fromLocalDateTime(LocalDateTime.parse(literal)));
      case "int8", "numeric" -> {
        BigDecimal number = new BigDecimal(literal);
        yield value -> exact(value).compareTo(number);
      }
      default -> throw new IllegalArgumentException(type);
    };
  }

  private static <T extends Comparable<T>> ToIntFunction<Object> against(Class<T> type, T literal) {
    return value -> type.cast(value).compareTo(literal);
  }

  private static BigDecimal exact(Object number) {
    return number instanceof DecimalData decimal
        ? decimal.toBigDecimal()
        : BigDecimal.valueOf(((Number) number).longValue());
  }

  /** Matches a pattern whose only wildcards stood between the pieces. */
  private static boolean isLike(String text, String[] pieces) {
    int last = pieces.length - 1;
    if (last == 0 || !text.startsWith(pieces[0])) {
      return last == 0 && text.equals(pieces[0]);
    }
    int at = pieces[0].length();
    for (int i = 1; i < last; i++) {
      at = text.indexOf(pieces[i], at);
      if (at < 0) {
        return false;
      }
      at += pieces[i].length();
    }
    return text.length() - at >= pieces[last].length() && text.endsWith(pieces[last]);
  }
}
