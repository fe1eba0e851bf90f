package io.weft.paimon;

import io.weft.core.group.Group;
import io.weft.core.group.WideTable;
import java.io.Serializable;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.utils.ProjectedRow;
import org.jspecify.annotations.Nullable;

/**
 * Which stored values of aggregating groups read as NULL. Retractions leave a sum of 0 behind, so
 * such a column shows only while its hidden counts are above zero.
 *
 * @param counts for each column of an aggregating group, the hidden columns that decide
 */
public record Masks(Map<String, List<String>> counts) implements Serializable {

  static final Masks NONE = new Masks(Map.of());

  public static Masks of(WideTable table) {
    Map<String, List<String>> counts = new HashMap<>();
    for (Group group : table.groups()) {
      if (table.aggregates(group)) {
        String rows = WideLayout.rowsColumn(group);
        group.columns().forEach(column -> counts.put(column, List.of(rows)));
        table.sums(group).forEach(c -> counts.put(c, List.of(rows, WideLayout.countColumn(c))));
      }
    }
    return new Masks(counts);
  }

  /** The counts that decide whether {@code column} shows; none if it always does. */
  public List<String> countsOf(String column) {
    return counts.getOrDefault(column, List.of());
  }

  /** The columns, followed by the counts that they need. */
  public List<String> withCounts(Collection<String> columns) {
    return Stream.concat(columns.stream(), columns.stream().flatMap(c -> countsOf(c).stream()))
        .distinct()
        .toList();
  }

  /** The part of a filter that means the same for stored rows, and so may prune files. */
  public @Nullable Predicate onStored(@Nullable Predicate filter) {
    if (filter == null || counts.isEmpty()) {
      return filter;
    }
    List<Predicate> parts =
        PredicateBuilder.excludePredicateWithFields(
            PredicateBuilder.splitAnd(filter), counts.keySet());
    return parts.isEmpty() ? null : PredicateBuilder.and(parts);
  }

  /** Masks rows that start with these columns, which are {@link #withCounts}. Thread-safe. */
  public UnaryOperator<InternalRow> over(List<String> columns) {
    if (columns.stream().noneMatch(counts::containsKey)) {
      return UnaryOperator.identity();
    }
    int[] all = IntStream.range(0, columns.size()).toArray();
    int[][] deciding =
        columns.stream()
            .map(column -> countsOf(column).stream().mapToInt(columns::indexOf).toArray())
            .toArray(int[][]::new);
    return row -> new Masked(all, deciding).replaceRow(row);
  }

  private static final class Masked extends ProjectedRow {
    private final int[][] deciding;

    Masked(int[] all, int[][] deciding) {
      super(all);
      this.deciding = deciding;
    }

    @Override
    public boolean isNullAt(int column) {
      for (int count : deciding[column]) {
        if (row.isNullAt(count) || row.getLong(count) <= 0) {
          return true;
        }
      }
      return row.isNullAt(column);
    }
  }
}
