package io.weft.postgres.read;

import io.weft.postgres.Link;
import io.weft.postgres.Sql;
import io.weft.postgres.table.StoredTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Cuts a table into ranges of its primary key. Readers of different ranges may see different
 * moments, but each key comes from exactly one of them, which ranges of pages would not promise.
 */
public final class KeyRanges {
  /** A smaller range is not worth a connection. */
  private static final long LEAST_PAGES = 128;

  private static final long SAMPLED_PAGES_PER_RANGE = 32;

  private KeyRanges() {}

  /**
   * Up to {@code wanted} conditions, of which each row meets one. A table with no primary key is
   * not cut.
   */
  public static List<Filter> of(Link link, StoredTable table, int wanted) throws SQLException {
    List<List<String>> bounds = bounds(link, table, table.primaryKey(), wanted);
    if (bounds.isEmpty()) {
      return List.of(Filter.Raw.EVERYTHING);
    }
    String key = Sql.quoteAll(table.primaryKey());
    String bound =
        Sql.list(
            table.primaryKey(), name -> "?::" + table.column(name).orElseThrow().type().cast());
    List<Filter> ranges = new ArrayList<>();
    for (int i = 0; i <= bounds.size(); i++) {
      Filter.Raw from =
          i == 0
              ? Filter.Raw.EVERYTHING
              : new Filter.Raw("(%s) >= (%s)".formatted(key, bound), bounds.get(i - 1));
      Filter.Raw to =
          i == bounds.size()
              ? Filter.Raw.EVERYTHING
              : new Filter.Raw("(%s) < (%s)".formatted(key, bound), bounds.get(i));
      ranges.add(from.and(to));
    }
    return List.copyOf(ranges);
  }

  /** The values of these columns, in order, that cut the table into up to {@code wanted} ranges. */
  public static List<List<String>> bounds(
      Link link, StoredTable table, List<String> columns, int wanted) throws SQLException {
    long pages = columns.isEmpty() ? 0 : pagesOf(link, table);
    int count = (int) Math.min(wanted, pages / LEAST_PAGES);
    if (count <= 1) {
      return List.of();
    }
    String key = Sql.quoteAll(columns);
    return link.query(
        """
        SELECT DISTINCT ON (_weft_range) %1$s FROM (
          SELECT %1$s, ntile(?::int4) OVER (ORDER BY %1$s) AS _weft_range FROM %2$s TABLESAMPLE SYSTEM (?::float4)) AS sample
        WHERE _weft_range > 1 ORDER BY _weft_range, %1$s
        """
            .formatted(key, table.name().quoted()),
        Integer.toString(count),
        Double.toString(100.0 * count * SAMPLED_PAGES_PER_RANGE / pages));
  }

  private static long pagesOf(Link link, StoredTable table) throws SQLException {
    return Long.parseLong(
        link.value(
            """
            WITH RECURSIVE tree (oid) AS (SELECT ?::oid UNION ALL SELECT inhrelid FROM pg_inherits, tree WHERE inhparent = tree.oid)
            SELECT (sum(pg_relation_size(oid)) / current_setting('block_size')::int4)::int8 FROM tree
            """,
            Long.toString(table.oid())));
  }
}
