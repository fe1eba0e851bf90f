package io.weft.core.filter;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/** Applies filters to rows. Thread-safe. */
public final class RowTest {
  private final Term all;

  /** A row's values in Flink's internal form. Only those asked for need be parsed. */
  public interface Fields<E extends Exception> {
    @Nullable Object at(int position) throws E, IOException;
  }

  /** A value, or a truth value that is null for unknown. */
  private interface Term {
    <E extends Exception> @Nullable Object of(Fields<E> row) throws E, IOException;
  }

  /** Tests for all of the filters, in rows that hold these columns. */
  public RowTest(List<RowFilter> filters, List<String> columns) {
    all = compile(new RowFilter.Junction(false, filters), columns);
  }

  /** The wanted columns, then those that only the filters read. */
  public static List<String> columnsFor(List<String> wanted, List<RowFilter> filters) {
    Stream<String> read =
        filters.stream().flatMap(RowFilter::leaves).map(RowFilter.OnColumn::column);
    return Stream.concat(wanted.stream(), read.distinct().filter(name -> !wanted.contains(name)))
        .toList();
  }

  public <E extends Exception> boolean passes(Fields<E> row) throws E, IOException {
    return Boolean.TRUE.equals(all.of(row));
  }

  private static Term compile(RowFilter filter, List<String> columns) {
    if (filter instanceof RowFilter.Junction junction) {
      return new Junction(
          junction.parts().stream().map(part -> compile(part, columns)).toList(), junction.any());
    }
    if (filter instanceof RowFilter.Truth truth) {
      return new Truth(truth.check(), compile(truth.operand(), columns));
    }
    int at = columns.indexOf(((RowFilter.OnColumn) filter).column());
    return new Column(
        at, filter instanceof RowFilter.Comparison comparison ? predicate(comparison) : null);
  }

  /** One part that is {@code decisive} decides: true for OR, false for AND. */
  private record Junction(List<Term> parts, Boolean decisive) implements Term {
    @Override
    public <E extends Exception> @Nullable Object of(Fields<E> row) throws E, IOException {
      boolean unknown = false;
      for (Term part : parts) {
        Object value = part.of(row);
        if (decisive.equals(value)) {
          return decisive;
        }
        unknown |= value == null;
      }
      return unknown ? null : !decisive;
    }
  }

  private record Truth(Check check, Term operand) implements Term {
    @Override
    public <E extends Exception> @Nullable Object of(Fields<E> row) throws E, IOException {
      return check.of(operand.of(row));
    }
  }

  private record Column(int at, @Nullable Predicate<Object> comparison) implements Term {
    @Override
    public <E extends Exception> @Nullable Object of(Fields<E> row) throws E, IOException {
      Object value = row.at(at);
      return value == null || comparison == null ? value : comparison.test(value);
    }
  }

  private static Predicate<Object> predicate(RowFilter.Comparison comparison) {
    Relation relation = comparison.relation();
    if (relation == Relation.LIKE) {
      String[] pieces = comparison.literal().toString().split("%", -1);
      return value -> isLike(value.toString(), pieces);
    }
    ToIntFunction<Object> order = against(comparison.literal());
    return value -> relation.holds(order.applyAsInt(value));
  }

  private static ToIntFunction<Object> against(Object literal) {
    if (literal instanceof String text) {
      // From bytes, as a string that is made from text encodes itself when first compared.
      return against(StringData.class, StringData.fromBytes(text.getBytes(StandardCharsets.UTF_8)));
    }
    if (literal instanceof Boolean truth) {
      return against(Boolean.class, truth);
    }
    if (literal instanceof LocalDate date) {
      return against(Integer.class, (int) date.toEpochDay());
    }
    if (literal instanceof LocalDateTime time) {
      return against(TimestampData.class, TimestampData.fromLocalDateTime(time));
    }
    BigDecimal number = new BigDecimal(literal.toString());
    return value -> exact(value).compareTo(number);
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
