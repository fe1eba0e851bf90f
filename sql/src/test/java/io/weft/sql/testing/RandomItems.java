package io.weft.sql.testing;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * A source table with many rows per key that changes at random, and its stream for an aggregating
 * group. Summed, it is CDC with updates that move a row to another key. Otherwise it only inserts.
 */
public final class RandomItems {
  private static final List<String> TEXTS = List.of("", "a", "B", "é", "a longer text than a word");

  private final String name;
  private final boolean summed;
  private final int keys;
  private final Random random;
  private final Script script;
  private final List<Row> table = new ArrayList<>();
  private final Map<Object, Long> highestVersions = new HashMap<>();

  /** Each value column's name, type and function. */
  private final List<List<String>> columns;

  public RandomItems(Session session, String name, boolean summed, int keys, Random random) {
    this.name = name;
    this.summed = summed;
    this.keys = keys;
    this.random = random;
    columns =
        summed
            ? List.of(List.of("qty", "INT", "sum"), List.of("amt", "DECIMAL(38,2)", "sum"))
            : List.of(
                List.of("lo", "STRING", "min"),
                List.of("hi", "STRING", "max"),
                List.of("peak", "DOUBLE", "max"),
                List.of("all_ok", "BOOLEAN", "bool_and"),
                List.of("any_ok", "BOOLEAN", "bool_or"));
    script =
        session.script(
            name, "id INT, " + columns(), summed ? Script.Mode.CDC : Script.Mode.INSERTS);
  }

  public Script script() {
    return script;
  }

  public String columns() {
    return name + "_ver BIGINT, " + list(c -> c.get(0) + " " + c.get(1));
  }

  public String groupOptions() {
    return "'fields.%s_ver.sequence-group' = '%s', %s"
        .formatted(
            name,
            list(c -> c.get(0)),
            list(c -> "'fields.%s.aggregate-function' = '%s'".formatted(c.get(0), c.get(2))));
  }

  public String insertInto(String wide) {
    return "INSERT INTO %s (id, %s_ver, %s) SELECT * FROM %s"
        .formatted(wide, name, list(c -> c.get(0)), name);
  }

  private String list(Function<List<String>, String> text) {
    return columns.stream().map(text).collect(Collectors.joining(", "));
  }

  public boolean has(int key) {
    return table.stream().anyMatch(row -> row.getField(0).equals(key));
  }

  /** The key's row of a GROUP BY as {@link Session#rows} shows it, padded if there is none. */
  public String valuesOf(int key) {
    List<Object> values = new ArrayList<>();
    values.add(has(key) ? highestVersions.get(key) : null);
    for (List<String> column : columns) {
      values.add(
          table.stream()
              .filter(row -> row.getField(0).equals(key))
              .map(row -> row.getField(2 + columns.indexOf(column)))
              .filter(Objects::nonNull)
              .reduce((a, b) -> apply(column.get(2), a, b))
              .orElse(null));
    }
    return Changes.values(Row.of(values.toArray()));
  }

  private static Object apply(String function, Object a, Object b) {
    return switch (function) {
      case "sum" ->
          a instanceof BigDecimal d ? d.add((BigDecimal) b) : (Object) ((int) a + (int) b);
      case "bool_and" -> (boolean) a && (boolean) b;
      case "bool_or" -> (boolean) a || (boolean) b;
      default -> {
        int order =
            a instanceof String s
                ? s.compareTo((String) b)
                : Double.compare((double) a, (double) b);
        yield (order < 0) == function.equals("min") ? a : b;
      }
    };
  }

  public void change(int times) {
    for (int i = 0; i < times; i++) {
      if (!summed || random.nextInt(2 * keys) >= table.size()) {
        add(RowKind.INSERT, random.nextInt(keys));
        continue;
      }
      Row old = Row.copy(table.remove(random.nextInt(table.size())));
      boolean updates = random.nextBoolean();
      old.setKind(updates ? RowKind.UPDATE_BEFORE : RowKind.DELETE);
      script.add(old);
      if (updates) {
        add(RowKind.UPDATE_AFTER, random.nextInt(4) == 0 ? random.nextInt(keys) : old.getField(0));
      }
    }
  }

  /** Versions are random, since a late row counts like any other. */
  private void add(RowKind kind, Object key) {
    long version = random.nextInt(1000);
    List<Object> values = new ArrayList<>(List.of(key, version));
    columns.forEach(column -> values.add(random.nextInt(3) == 0 ? null : value(column.get(1))));
    highestVersions.merge(key, version, Math::max);
    Row row = Row.ofKind(kind, values.toArray());
    table.add(row);
    script.add(row);
  }

  private Object value(String type) {
    return switch (type) {
      case "INT" -> random.nextBoolean() ? random.nextInt() : random.nextInt(3);
      case "STRING" -> TEXTS.get(random.nextInt(TEXTS.size()));
      case "DOUBLE" -> random.nextInt(100) - 49.5;
      case "BOOLEAN" -> random.nextBoolean();
      default -> BigDecimal.valueOf(random.nextLong(), 2);
    };
  }
}
