package io.weft.clickhouse.server;

import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.api.ValidationException;

/**
 * What a server has for one table.
 *
 * @param settings the names of the query settings that it knows
 * @param window how many inserted blocks the table remembers
 */
public record Survey(
    Server server, String version, Set<String> settings, StoredTable table, long window) {
  public static final String TOKEN = "insert_deduplication_token";

  private static final String COMPUTED = "default_kind IN ('MATERIALIZED', 'ALIAS')";

  public static Survey of(Link link, TableName name) throws IOException {
    List<List<String>> found =
        link.select(
            "system.tables WHERE database = %s AND name = %s"
                .formatted(Sql.literal(name.database()), Sql.literal(name.table())),
            "engine",
            "engine_full",
            "sorting_key",
            "version()",
            "timezone()");
    if (found.isEmpty()) {
      throw new ValidationException(
          "Cannot write to %s: %s has no such table. Create it there, or correct 'table-name'."
              .formatted(name, link.server()));
    }
    List<String> row = found.get(0);
    List<String> clauses = Sql.split(row.get(1), ' ');
    Engine engine = Engine.parse(clauses.isEmpty() ? row.get(0) : clauses.get(0));
    List<String> sortedBy = keyColumns(link, name, "is_in_sorting_key");
    StoredTable table =
        new StoredTable(
            name,
            engine,
            columns(link, name),
            sortedBy,
            Sql.split(row.get(2), ',').stream()
                .map(Sql::unquote)
                .filter(sortedBy::contains)
                .toList(),
            keyColumns(link, name, "is_in_partition_key"),
            clauses.contains("TTL"),
            ZoneId.of(row.get(4)));
    if (engine.name().equals("Distributed")) {
      throw table.refusal(
          "it is a Distributed table, which forwards rows later and in any order. Name its local table in 'table-name', and list a server of each shard in 'url'.");
    }
    if (!engine.columns().stream().allMatch(column -> table.column(column).isPresent())) {
      throw table.refusal(
          "the arguments of %s are not all columns that take values. Declare the table with ORDER BY, and its sign and version as ordinary columns.",
          clauses.get(0));
    }
    return new Survey(
        link.server(),
        row.get(3),
        Set.copyOf(link.values("system.settings", "name")),
        table,
        engine.isMergeTree() ? window(link, clauses, engine.windowSetting()) : 0);
  }

  public boolean hasTokens() {
    return settings.contains(TOKEN);
  }

  /** The columns that take values. */
  public static List<Column> columns(Link link, TableName name) throws IOException {
    return link.select(columnsOf(name, "NOT " + COMPUTED), "name", "type").stream()
        .map(row -> new Column(row.get(0), row.get(1)))
        .toList();
  }

  private static List<String> keyColumns(Link link, TableName name, String flag)
      throws IOException {
    return link.values(columnsOf(name, flag), "name");
  }

  private static String columnsOf(TableName name, String condition) {
    return "system.columns WHERE database = %s AND table = %s AND %s"
        .formatted(Sql.literal(name.database()), Sql.literal(name.table()), condition);
  }

  /** The table's own setting, or else the server's default for it. */
  private static long window(Link link, List<String> clauses, String setting) throws IOException {
    int own = clauses.lastIndexOf(setting);
    if (own >= 0) {
      return Long.parseLong(clauses.get(own + 2).replaceAll("[',]", ""));
    }
    List<String> defaults =
        link.values("system.merge_tree_settings WHERE name = " + Sql.literal(setting), "value");
    return defaults.isEmpty() ? 0 : Long.parseLong(defaults.get(0));
  }
}
