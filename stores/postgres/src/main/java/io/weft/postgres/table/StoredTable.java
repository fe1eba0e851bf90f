package io.weft.postgres.table;

import io.weft.postgres.Link;
import io.weft.postgres.Sql;
import io.weft.postgres.type.ServerType;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A table or view as the server has it.
 *
 * @param name with its schema
 * @param kind the server's {@code relkind}
 * @param primaryKey empty if there is none
 * @param uniqueKeys the columns of each index that {@code ON CONFLICT} can use, in the index's
 *     order
 * @param partitionKey the columns by which this table, not its partitions, is partitioned by list
 * @param comment empty if there is none
 */
public record StoredTable(
    TableName name,
    long oid,
    char kind,
    List<StoredColumn> columns,
    List<String> primaryKey,
    List<List<String>> uniqueKeys,
    List<String> partitionKey,
    String comment) {

  // Only what PostgreSQL 11 has is named here, as that is what Hologres speaks.
  private static final String COLUMNS =
      """
      SELECT a.attname, format_type(a.atttypid, a.atttypmod), a.atttypid, a.atttypmod,
        a.attnotnull, a.atthasdef OR a.attidentity <> '',
        a.attidentity = 'a' OR a.attname::text IN (
          SELECT column_name::text FROM information_schema.columns
          WHERE table_schema = ? AND table_name = ? AND is_generated = 'ALWAYS'),
        a.attcollation IN (SELECT oid FROM pg_collation WHERE collprovider = 'i')
      FROM pg_attribute a WHERE a.attrelid = ?::oid AND a.attnum > 0 AND NOT a.attisdropped
      ORDER BY a.attnum
      """;

  private static final String TYPE =
      """
      SELECT t.typtype, t.typbasetype, t.typtypmod, t.typcategory = 'A' AND t.typlen = -1, t.typelem, n.nspname, t.typname,
        t.typdelim = ','
      FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace WHERE t.oid = ?::oid
      """;

  private static final String KEYS =
      """
      SELECT i.indexrelid, i.indisprimary, a.attname
      FROM pg_index i, generate_series(0, 31) k, pg_attribute a
      WHERE i.indrelid = ?::oid AND i.indisunique AND i.indisvalid AND i.indimmediate
        AND i.indpred IS NULL AND i.indexprs IS NULL
        AND k < i.indnkeyatts AND a.attrelid = i.indrelid AND a.attnum = i.indkey[k]
      ORDER BY i.indexrelid, k
      """;

  private static final String PARTITION_KEY =
      """
      SELECT a.attname FROM pg_partitioned_table p, pg_attribute a
      WHERE p.partrelid = ?::oid AND p.partstrat = 'l' AND a.attrelid = p.partrelid AND a.attnum = p.partattrs[0]
      """;

  /** The table of exactly this name, or else the one that the name means without quotes. */
  public static Optional<StoredTable> find(Link link, TableName name) throws SQLException {
    List<List<String>> found =
        link.query(
            """
            SELECT n.nspname, c.relname, c.oid, c.relkind, d.description
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
              LEFT JOIN pg_description d ON d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = 0
            WHERE c.oid = coalesce(to_regclass(?::text), to_regclass(?::text))
            """,
            name.quoted(),
            name.folded().quoted());
    if (found.isEmpty()) {
      return Optional.empty();
    }
    TableName exact = new TableName(found.get(0).get(0), found.get(0).get(1));
    String oid = found.get(0).get(2);
    Map<String, List<String>> keys = new LinkedHashMap<>();
    List<String> primaryKey = new ArrayList<>();
    for (List<String> row : link.query(KEYS, oid)) {
      keys.computeIfAbsent(row.get(0), index -> new ArrayList<>()).add(row.get(2));
      if (isTrue(row.get(1))) {
        primaryKey.add(row.get(2));
      }
    }
    return Optional.of(
        new StoredTable(
            exact,
            Long.parseLong(oid),
            found.get(0).get(3).charAt(0),
            columns(link, exact, oid),
            primaryKey,
            List.copyOf(keys.values()),
            link.query(PARTITION_KEY, oid).stream().map(row -> row.get(0)).toList(),
            found.getFirst().get(4)));
  }

  private static List<StoredColumn> columns(Link link, TableName name, String oid)
      throws SQLException {
    List<StoredColumn> columns = new ArrayList<>();
    Map<String, ServerType> types = new HashMap<>();
    for (List<String> row : link.query(COLUMNS, name.schema(), name.table(), oid)) {
      ServerType type = types.get(row.get(1));
      if (type == null) {
        type = type(link, row.get(1), row.get(2), Integer.parseInt(row.get(3)));
        types.put(row.get(1), type);
      }
      columns.add(
          new StoredColumn(
              row.get(0),
              type,
              isTrue(row.get(4)),
              isTrue(row.get(5)),
              isTrue(row.get(6)),
              !isTrue(row.get(7))));
    }
    return columns;
  }

  private static ServerType type(Link link, String shown, String oid, int modifier)
      throws SQLException {
    List<String> row = link.query(TYPE, oid).get(0);
    if (row.get(0).equals("d")) {
      return type(link, shown, row.get(1), Integer.parseInt(row.get(2)));
    }
    if (isTrue(row.get(3))) {
      ServerType element = type(link, shown, row.get(4), modifier);
      return new ServerType(
          shown, element.name(), true, element.cast() + "[]", element.modifier(), element.commas());
    }
    String name = row.get(6);
    if (!row.get(5).equals("pg_catalog")) {
      return new ServerType(
          shown,
          row.get(0).equals("e") ? "enum" : name.equals("citext") ? name : "other",
          false,
          new TableName(row.get(5), name).quoted(),
          modifier,
          isTrue(row.get(7)));
    }
    // Without quotes, these two are keywords that mean a length of one.
    return new ServerType(
        shown,
        name,
        false,
        Set.of("bit", "char").contains(name) ? Sql.quote(name) : name,
        modifier,
        isTrue(row.get(7)));
  }

  private static boolean isTrue(String value) {
    return value.equals("t");
  }

  /** The column of exactly this name, or else the one that the name means without quotes. */
  public Optional<StoredColumn> column(String declared) {
    return Stream.of(declared, declared.toLowerCase(Locale.ROOT))
        .flatMap(wanted -> columns.stream().filter(column -> column.name().equals(wanted)))
        .findFirst();
  }

  public boolean isPartitioned() {
    return kind == 'p';
  }
}
