package io.weft.core.group;

import io.weft.core.row.Ordering;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * How a column folds all the rows of a key. Each function gives the same result in any order and
 * under any batching, which is what lets buffers, files and compactions fold what they please.
 */
public enum Aggregate {
  SUM,
  MIN,
  MAX,
  BOOL_AND,
  BOOL_OR;

  private static final String SUFFIX = ".aggregate-function";

  /** Whether {@code key} gives a column its function. */
  public static boolean isOption(String key) {
    return key.startsWith(GroupOptions.PREFIX)
        && key.substring(GroupOptions.PREFIX.length()).endsWith(SUFFIX);
  }

  public static String optionKey(String column) {
    return GroupOptions.PREFIX + column + SUFFIX;
  }

  /** For all but {@link #SUM}: whether the greater of two values stays. TRUE is above FALSE. */
  public boolean keepsGreater() {
    return this == MAX || this == BOOL_OR;
  }

  /** The option's value. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Reads and checks the function of each column that has one. */
  static Map<String, Aggregate> of(
      String table, RowType type, List<Group> groups, Map<String, String> options) {
    Map<String, Aggregate> functions = new TreeMap<>();
    for (Group group : groups) {
      if (group.members().stream().anyMatch(column -> options.containsKey(optionKey(column)))) {
        for (String column : group.members()) {
          Aggregate function = parse(table, group, column, options.get(optionKey(column)));
          function.check(table, column, type.getTypeAt(type.getFieldIndex(column)));
          functions.put(column, function);
        }
      }
    }
    Set<String> stray = new TreeSet<>(options.keySet());
    stray.removeIf(key -> !isOption(key));
    functions.keySet().forEach(column -> stray.remove(optionKey(column)));
    if (!stray.isEmpty()) {
      throw WideTable.invalid(
          table,
          "'" + stray.iterator().next() + "' names no column in the value of a group's option",
          "Keys, sequences and markers do not aggregate, so remove the option");
    }
    return functions;
  }

  private static Aggregate parse(String table, Group group, String column, @Nullable String value) {
    if (value == null) {
      throw WideTable.invalid(
          table,
          "column `%s` has no function, but others in '%s' aggregate"
              .formatted(column, group.optionKey()),
          "Set '" + optionKey(column) + "', or move the column to a group of its own");
    }
    return Arrays.stream(values())
        .filter(function -> function.toString().equals(value))
        .findAny()
        .orElseThrow(() ->
            WideTable.invalid(
                table,
                "'%s' = '%s' is none of %s, whose results do not depend on order or batching"
                    .formatted(optionKey(column), value, Arrays.toString(values())),
                "Use one of them, or write the result of a GROUP BY into an arrival group"));
  }

  private void check(String table, String column, LogicalType type) {
    String fault =
        "column `%s` has the function '%s' and the type %s"
            .formatted(column, this, type.asSummaryString());
    boolean approximate = type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC);
    if (this == BOOL_AND || this == BOOL_OR) {
      if (!type.is(LogicalTypeRoot.BOOLEAN)) {
        throw WideTable.invalid(table, fault, "Use BOOLEAN");
      }
    } else if (this != SUM) {
      if (!approximate && Ordering.of(type, 0).isEmpty()) {
        throw WideTable.invalid(table, fault, "Use a number, date, time, timestamp or string");
      }
    } else if (approximate) {
      throw WideTable.invalid(
          table, fault + ", whose rounding depends on batching", "Use DECIMAL(38, s) or BIGINT");
    } else if (!type.is(LogicalTypeFamily.EXACT_NUMERIC)) {
      throw WideTable.invalid(table, fault, "Use an integer or DECIMAL(38, s)");
    } else if (type instanceof DecimalType decimal
        && decimal.getPrecision() < DecimalType.MAX_PRECISION) {
      throw WideTable.invalid(
          table,
          fault + ", which a partial sum could overflow unnoticed",
          "Use DECIMAL(38, " + decimal.getScale() + "), the type that SUM gives");
    }
  }
}
