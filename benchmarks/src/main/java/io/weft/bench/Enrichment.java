package io.weft.bench;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * A query that joins a stream of facts to tables by their keys, with its data.
 *
 * @param carried the facts' first columns, which the result has before the tables' selected ones
 */
record Enrichment(
    List<Field> fields, List<Field> carried, IntFunction<GenericRowData> fact, List<Side> sides) {
  /**
   * One table, which is joined by an inner join.
   *
   * @param condition the join's, in SQL
   * @param keyOf a fact's key, and {@code keeps} the rest of the condition, both for the model
   */
  record Side(
      String name,
      List<Field> key,
      List<Field> values,
      List<Field> selected,
      Supplier<List<GenericRowData>> rows,
      String condition,
      Function<RowData, List<Long>> keyOf,
      Predicate<RowData> keeps) {
    List<Field> fields() {
      return Field.concat(List.of(key, values));
    }

    /**
     * The selected values of the rows that a fact can match, by key. The last row of a key wins.
     */
    Map<List<Long>, List<Object>> index(List<GenericRowData> all) {
      int[] positions = selected.stream().mapToInt(fields()::indexOf).toArray();
      Map<List<Long>, List<Object>> index = new HashMap<>();
      for (GenericRowData row : all) {
        if (keeps.test(row)) {
          index.put(
              IntStream.range(0, key.size()).mapToObj(row::getLong).toList(),
              IntStream.of(positions).mapToObj(row::getField).toList());
        }
      }
      return index;
    }
  }

  List<Field> joined() {
    return Stream.concat(carried.stream(), sides.stream().flatMap(side -> side.selected.stream()))
        .toList();
  }

  /** From the table {@code facts} into {@code joined}. */
  String sql(Function<Side, String> table) {
    String select = "INSERT INTO joined SELECT %s FROM facts".formatted(Field.names("", joined()));
    return sides.stream()
        .map(side ->
            " JOIN %s FOR SYSTEM_TIME AS OF facts.proc AS %s ON %s"
                .formatted(table.apply(side), side.name, side.condition))
        .collect(Collectors.joining("", select, ""));
  }

  /** A side's selected values for a key, or null if it has no match. */
  interface Index {
    @Nullable List<Object> get(List<Long> key);
  }

  /** The join of the first {@code count} facts, given each side's index. */
  Checksum checksum(int count, List<Index> indexes) {
    return Checksum.of(
        joined(),
        IntStream.range(0, count).mapToObj(fact).flatMap(row -> join(row, indexes).stream()));
  }

  private Optional<RowData> join(GenericRowData row, List<Index> indexes) {
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < carried.size(); i++) {
      values.add(row.getField(i));
    }
    for (int i = 0; i < sides.size(); i++) {
      List<Object> match = indexes.get(i).get(sides.get(i).keyOf.apply(row));
      if (match == null) {
        return Optional.empty();
      }
      values.addAll(match);
    }
    return Optional.of(GenericRowData.of(values.toArray()));
  }
}
