package io.weft.postgres.table;

import io.weft.postgres.Link;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The list partitions of a table, for a server on which a statement must name one itself. Used by
 * one thread at a time.
 */
public final class Children {
  /** How long a partition that has been detached may still be used. */
  private static final Duration FRESH = Duration.ofSeconds(1);

  private static final String BOUNDS =
      """
      SELECT n.nspname, c.relname, pg_get_expr(c.relpartbound, c.oid)
      FROM pg_inherits i
      JOIN pg_class c ON c.oid = i.inhrelid JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE i.inhparent = to_regclass(?::text)
      """;

  /** In {@code FOR VALUES IN ('a''b', 5, NULL)}: a quoted value, or one that needs no quotes. */
  private static final Pattern VALUE = Pattern.compile("'((?:[^']|'')*+)'|(\\d+|NULL)");

  /** The types whose values have one text, the same in Weft and on the server. */
  private static final Set<String> PRINTED_ALIKE =
      Set.of("text", "varchar", "int2", "int4", "int8", "date");

  private final TableName parent;
  private final StoredColumn column;
  private final Map<@Nullable String, TableName> byValue = new HashMap<>();
  private @Nullable TableName fallback;
  private long loadedAt;

  /** Items by the partition of their value, in their order, and those that have none. */
  public record Routed<T>(Map<TableName, List<T>> found, List<T> homeless) {}

  private Children(TableName parent, StoredColumn column) {
    this.parent = parent;
    this.column = column;
  }

  /** Empty where the table has no partitions, or the server finds them itself. */
  public static Optional<Children> of(Binding table) throws IOException {
    StoredTable stored = table.stored();
    if (table.declared().server().dialect().routesToPartitions()
        || stored.partitionKey().isEmpty()) {
      return Optional.empty();
    }
    StoredColumn column = stored.column(stored.partitionKey().get(0)).orElseThrow();
    if (!PRINTED_ALIKE.contains(column.type().name())) {
      throw new IOException(
          String.format(
              "Cannot find the partitions of %s: its partition column `%s` is %s. Partition by a"
                  + " text, an integer or a date.",
              stored.name(), column.name(), column.type().shown()));
    }
    return Optional.of(new Children(stored.name(), column));
  }

  /** Whether the table is partitioned by this column. */
  public boolean areBy(Column candidate) {
    return candidate.stored().equals(column);
  }

  /**
   * Finds each item's partition.
   *
   * @param value gives the text of the partition column
   */
  public <T> Routed<T> route(Link link, List<T> items, Function<T, @Nullable String> value)
      throws SQLException {
    if (System.nanoTime() - loadedAt > FRESH.toNanos()
        || !items.stream().allMatch(item -> byValue.containsKey(value.apply(item)))) {
      load(link);
    }
    Routed<T> routed = new Routed<>(new LinkedHashMap<>(), new ArrayList<>());
    for (T item : items) {
      TableName child = byValue.getOrDefault(value.apply(item), fallback);
      if (child == null) {
        routed.homeless().add(item);
      } else {
        routed.found().computeIfAbsent(child, name -> new ArrayList<>()).add(item);
      }
    }
    return routed;
  }

  private void load(Link link) throws SQLException {
    List<List<String>> children = link.query(BOUNDS, parent.quoted());
    loadedAt = System.nanoTime();
    byValue.clear();
    fallback = null;
    for (List<String> row : children) {
      TableName child = new TableName(row.get(0), row.get(1));
      fallback = row.get(2).equals("DEFAULT") ? child : fallback;
      for (Matcher next = VALUE.matcher(row.get(2)); next.find(); ) {
        String text = next.group(1) == null ? next.group(2) : next.group(1).replace("''", "'");
        byValue.put(next.group().equals("NULL") ? null : text, child);
      }
    }
  }
}
