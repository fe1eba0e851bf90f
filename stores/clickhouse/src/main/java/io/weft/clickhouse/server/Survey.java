package io.weft.clickhouse.server;

import com.google.common.primitives.Longs;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.table.api.ValidationException;

/**
 * What a server has for one table.
 *
 * @param settings the names of the query settings that it knows
 * @param window how many inserted blocks the table remembers by their tokens
 * @param windowSeconds for how long before the latest
 */
public record Survey(
    Server server,
    String version,
    Set<String> settings,
    StoredTable table,
    long window,
    long windowSeconds) {
  public static final String TOKEN = "insert_deduplication_token";
  public static final String WINDOW_SECONDS = "replicated_deduplication_window_seconds";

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
    List<String> row = found.getFirst();
    Definition definition = Definition.parse(row.get(1).isEmpty() ? row.get(0) : row.get(1));
    Engine engine = definition.engine();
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
            definition.expires(),
            zone(row.get(4), link, name));
    if (engine.name().equals("Distributed")) {
      throw table.refusal(
          "it is a Distributed table, which forwards rows later and in any order. Name its local table in 'table-name', and list a server of each shard in 'url'.");
    }
    if ((engine.isSigned() && engine.sign() == null)
        || !engine.columns().stream().allMatch(column -> table.column(column).isPresent())) {
      throw table.refusal(
          "the arguments of %s are not all columns that take values. Declare the table with ORDER BY, and its sign and version as ordinary columns.",
          engine.name());
    }
    Set<String> settings = Set.copyOf(link.values("system.settings", "name"));
    boolean remembers = engine.isMergeTree() && settings.contains(TOKEN);
    return new Survey(
        link.server(),
        row.get(3),
        settings,
        table,
        remembers ? setting(link, definition, engine.windowSetting()) : 0,
        remembers && engine.isReplicated()
            ? setting(link, definition, WINDOW_SECONDS)
            : Long.MAX_VALUE);
  }

  private static ZoneId zone(String zone, Link link, TableName name) {
    return Sql.zone(zone)
        .orElseThrow(() ->
            new ValidationException(
                "Cannot write to %s: Java does not know %s, the time zone of %s. Give the server a zone such as UTC."
                    .formatted(name, zone, link.server())));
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

  /** The table's own setting, or else the server's default for it. Zero if neither is a number. */
  private static long setting(Link link, Definition table, String name) throws IOException {
    String value = table.setting(name).orElse(null);
    if (value == null) {
      String defaults =
          table.engine().isReplicated()
              ? "system.replicated_merge_tree_settings"
              : "system.merge_tree_settings";
      value =
          String.join("", link.values(defaults + " WHERE name = " + Sql.literal(name), "value"));
    }
    return value.matches("\\d+")
        ? Objects.requireNonNullElse(Longs.tryParse(value), Long.MAX_VALUE)
        : 0;
  }
}
