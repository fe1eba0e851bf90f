package io.weft.postgres.hologres;

import io.weft.postgres.Link;
import io.weft.postgres.read.Filter;
import io.weft.postgres.table.StoredTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Cuts a table along its shards. A key stays in its shard, so it comes from exactly one slice. */
public final class Shards {
  private static final String COUNT =
      """
      SELECT g.property_value
      FROM hologres.hg_table_properties t
      JOIN hologres.hg_table_group_properties g ON g.tablegroup_name = t.property_value
      WHERE t.table_namespace = ? AND t.table_name = ?
        AND t.property_key = 'table_group' AND g.property_key = 'shard_count'
      """;

  private Shards() {}

  /** A view or a foreign table has no shards, and counts as one. */
  public static int count(Link link, StoredTable table) throws SQLException {
    List<List<String>> found = link.query(COUNT, table.name().schema(), table.name().table());
    return found.isEmpty() ? 1 : Integer.parseInt(found.get(0).get(0));
  }

  static List<Filter> slices(Link link, StoredTable table, int wanted) throws SQLException {
    int shards = count(link, table);
    int count = Math.min(wanted, shards);
    if (count <= 1) {
      return List.of(Filter.Raw.EVERYTHING);
    }
    List<Filter> slices = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String from = "hg_shard_id >= " + i * shards / count;
      String to = i == count - 1 ? "" : " AND hg_shard_id < " + (i + 1) * shards / count;
      slices.add(new Filter.Raw(from + to, List.of()));
    }
    return List.copyOf(slices);
  }
}
