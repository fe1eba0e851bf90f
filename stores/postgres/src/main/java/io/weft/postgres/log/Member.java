package io.weft.postgres.log;

import io.weft.postgres.Link;
import io.weft.postgres.table.TableName;
import java.io.InterruptedIOException;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A table, or one of its partitions at any depth.
 *
 * @param kind the server's {@code relkind}
 * @param logged whether its changes are in the log at all
 * @param full whether it has REPLICA IDENTITY FULL
 * @param file changes when it is truncated or rewritten
 */
record Member(long oid, TableName name, char kind, boolean logged, boolean full, long file) {
  /** Names the oids of a table, which is the parameter, and of all its partitions {@code tree}. */
  static final String TREE =
      "WITH RECURSIVE tree (oid) AS (SELECT ?::oid UNION ALL SELECT inhrelid FROM pg_inherits, tree WHERE inhparent = tree.oid) ";

  /** The table and its partitions, those that are partitioned themselves first. */
  static List<Member> of(Link link, long table) throws SQLException {
    return link
        .query(
            TREE
                + """
                SELECT c.oid, n.nspname, c.relname, c.relkind, c.relpersistence, c.relreplident, c.relfilenode
                FROM tree JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = c.relnamespace
                ORDER BY c.relkind <> 'p', c.oid
                """,
            Long.toString(table))
        .stream()
        .map(row ->
            new Member(
                Long.parseLong(row.get(0)),
                new TableName(row.get(1), row.get(2)),
                row.get(3).charAt(0),
                row.get(4).equals("p"),
                row.get(5).equals("f"),
                Long.parseLong(row.get(6))))
        .toList();
  }

  /** Waits until the transactions that are writing to the table now have ended, and so show. */
  static void awaitWriters(Link link, long table) throws SQLException, InterruptedIOException {
    String writers =
        TREE
            + """
            SELECT DISTINCT virtualtransaction FROM pg_locks
            WHERE relation IN (TABLE tree) AND granted AND mode IN ('RowExclusiveLock', 'AccessExclusiveLock')
              AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
            """;
    Set<List<String>> waiting = new HashSet<>(link.query(writers, Long.toString(table)));
    while (!waiting.isEmpty()) {
      Moment.pause();
      waiting.retainAll(link.query(writers, Long.toString(table)));
    }
  }

  static String fullIdentity(TableName name) {
    return "ALTER TABLE " + name.quoted() + " REPLICA IDENTITY FULL";
  }

  boolean holdsRows() {
    return kind != 'p';
  }
}
