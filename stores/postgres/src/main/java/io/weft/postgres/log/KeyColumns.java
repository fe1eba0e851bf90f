package io.weft.postgres.log;

import io.weft.postgres.Link;
import io.weft.postgres.Sql;
import io.weft.postgres.table.StoredTable;
import io.weft.postgres.table.TableName;
import io.weft.postgres.type.Codec;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.VarCharType;

/** Says in SQL what only the server knows of a key: its order, and its equality. */
final class KeyColumns {
  private static final Codec TEXTS = Codec.of(new ArrayType(VarCharType.STRING_TYPE)).orElseThrow();

  /** From PostgreSQL 18 on, a NOT NULL that is NOT VALID leaves the NULLs of older rows. */
  private static final String NOT_VALID =
      """
      SELECT a.attname FROM pg_constraint c JOIN pg_attribute a ON (a.attrelid, a.attnum) = (c.conrelid, c.conkey[1])
      WHERE c.conrelid = ?::oid AND c.contype = 'n' AND NOT c.convalidated
      """;

  private final TableName table;
  private final List<String> names;
  private final List<String> casts;

  KeyColumns(StoredTable table, List<String> names) throws IOException {
    this.table = table.name();
    this.names = names;
    this.casts = new ArrayList<>();
    for (String name : names) {
      casts.add(
          table
              .column(name)
              .orElseThrow(
                  () -> Layout.broken(table.name(), "its key column `" + name + "` is gone"))
              .type()
              .cast());
    }
  }

  /** The primary key, or else a unique one that holds no NULL. */
  static Optional<List<String>> identifying(Link link, StoredTable table) throws SQLException {
    List<List<String>> unproven = link.query(NOT_VALID, Long.toString(table.oid()));
    Predicate<String> neverNull =
        name -> table.column(name).orElseThrow().notNull() && !unproven.contains(List.of(name));
    return Stream.concat(Stream.of(table.primaryKey()), table.uniqueKeys().stream())
        .filter(key -> !key.isEmpty() && key.stream().allMatch(neverNull))
        .findFirst();
  }

  /** The literal of a {@code text[]}. */
  static String array(List<String> texts) {
    return TEXTS.print(new GenericArrayData(texts.stream().map(StringData::fromString).toArray()));
  }

  List<String> quoted() {
    return names.stream().map(Sql::quote).toList();
  }

  /** Compares the key with one parameter for each column. */
  String compared(String operator) {
    return "(%s) %s (%s)"
        .formatted(Sql.quoteAll(names), operator, Sql.list(casts, cast -> "?::" + cast));
  }

  /** The condition that the key is among those of {@link #arrays}. */
  String among() {
    return "(%s) IN (SELECT %s FROM %s)".formatted(Sql.quoteAll(names), typed(), unnested());
  }

  /** Keys as parameters: one array for each column. */
  List<String> arrays(List<List<String>> keys) {
    return IntStream.range(0, names.size())
        .mapToObj(i -> array(keys.stream().map(key -> key.get(i)).toList()))
        .toList();
  }

  /** For each key, how many of the bounds are less than it. */
  int[] rank(Link link, List<List<String>> keys, List<List<String>> bounds) throws SQLException {
    // The table's own columns lend their collations. A key sorts before a bound that equals it.
    String sql =
        """
        SELECT n, below FROM (
          SELECT n, count(*) FILTER (WHERE n > %1$d) OVER (ORDER BY %2$s, n ROWS UNBOUNDED PRECEDING) AS below
          FROM (SELECT 0, %3$s FROM %4$s WHERE false UNION ALL SELECT n, %5$s FROM %6$s) AS everything (n, %2$s)) AS ranked
        WHERE n <= %1$d
        """
            .formatted(
                keys.size(),
                each(i -> "k" + i),
                Sql.quoteAll(names),
                table.quoted(),
                typed(),
                unnested());
    int[] ranks = new int[keys.size()];
    List<String> parameters = arrays(Stream.concat(keys.stream(), bounds.stream()).toList());
    for (List<String> row : link.query(sql, parameters.toArray(String[]::new))) {
      ranks[Integer.parseInt(row.get(0)) - 1] = Integer.parseInt(row.get(1));
    }
    return ranks;
  }

  private String unnested() {
    return "unnest(%s) WITH ORDINALITY AS given (%s, n)"
        .formatted(each(i -> "?::text[]"), each(i -> "k" + i));
  }

  private String typed() {
    return each(i -> "given.k" + i + "::" + casts.get(i));
  }

  private String each(IntFunction<String> text) {
    return IntStream.range(0, names.size()).mapToObj(text).collect(Collectors.joining(", "));
  }
}
