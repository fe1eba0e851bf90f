package io.weft.postgres.log;

import io.weft.postgres.Link;
import io.weft.postgres.Sql;
import io.weft.postgres.table.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A publication, as far as it concerns one table.
 *
 * @param everyChange whether it gives all four kinds of change, each under its own partition. Under
 *     the root's name, a partition's TRUNCATE and its replica identity would not show.
 * @param listed whether it has the table and all its partitions, also future ones
 * @param partial whether it has a row filter or a column list for any of them
 * @param entry changes when the table is taken out and put back
 */
record Publication(
    String name, boolean everyChange, boolean listed, boolean partial, String entry) {
  // Row filters and column lists came with PostgreSQL 15 and EXCEPT with 19, hence the detour
  // through JSON.
  private static final String QUERY =
      Member.TREE
          + """
          , root AS (SELECT c.oid, c.relkind, c.relispartition, c.relname, n.nspname
              FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = ?::oid),
            entry AS (SELECT r.prpubid, min(r.oid::int8) AS id, bool_or(to_jsonb(r) ->> 'prexcept' = 'true') AS excepted
              FROM pg_publication_rel r, root
              WHERE r.prrelid = root.oid OR r.prrelid IN (SELECT pg_partition_ancestors(root.oid)) GROUP BY 1)
          SELECT p.pubname,
            p.pubinsert AND p.pubupdate AND p.pubdelete AND p.pubtruncate
              AND NOT (p.pubviaroot AND (root.relkind = 'p' OR root.relispartition)),
            entry.excepted IS NOT TRUE AND (p.puballtables OR entry.id IS NOT NULL OR (root.relkind = 'r' AND EXISTS (
              SELECT FROM pg_publication_tables t
              WHERE (t.pubname, t.schemaname, t.tablename) = (p.pubname, root.nspname, root.relname)))),
            EXISTS (SELECT FROM pg_publication_rel r WHERE r.prpubid = p.oid AND r.prrelid IN (TABLE tree)
              AND coalesce(to_jsonb(r) ->> 'prqual', to_jsonb(r) ->> 'prattrs') IS NOT NULL),
            concat(p.oid, '.', entry.id)
          FROM root, pg_publication p LEFT JOIN entry ON entry.prpubid = p.oid
          WHERE ?::text IN ('', p.pubname)
          ORDER BY p.puballtables, entry.id IS NULL, (SELECT count(*) FROM pg_publication_rel WHERE prpubid = p.oid), p.oid
          """;

  /** All of the database, the smallest first; or only the one of this name. */
  static List<Publication> of(Link link, long table, @Nullable String name) throws SQLException {
    String oid = Long.toString(table);
    return link.query(QUERY, oid, oid, Objects.toString(name, "")).stream()
        .map(row ->
            new Publication(
                row.get(0),
                row.get(1).equals("t"),
                row.get(2).equals("t"),
                row.get(3).equals("t"),
                row.get(4)))
        .toList();
  }

  boolean covers() {
    return everyChange && listed && !partial;
  }

  /** The statements after which it covers the table. */
  List<String> remedy(TableName table) {
    String alter = "ALTER PUBLICATION " + Sql.quote(name);
    List<String> statements = new ArrayList<>();
    if (!everyChange) {
      statements.add(
          alter
              + " SET (publish = 'insert, update, delete, truncate', publish_via_partition_root = false)");
    }
    if (partial && listed) {
      statements.add(alter + " DROP TABLE " + table.quoted());
    }
    if (partial || !listed) {
      statements.add(alter + " ADD TABLE " + table.quoted());
    }
    return statements;
  }
}
