package io.weft.postgres.log;

import io.weft.postgres.Link;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A column's entry in the catalog, as far as it tells whether the stored values have changed.
 *
 * @param kind its number and type. A wider integer, text or numeric is of the same kind.
 * @param digest of the whole entry
 * @param writer the transaction that last wrote the entry
 * @param labels those of its enum, each with its oid
 */
record Attribute(String kind, String digest, String writer, List<String> labels) {
  private static final String QUERY =
      """
      SELECT attname, concat(attnum, ':', CASE
        WHEN atttypid IN ('int2'::regtype, 'int4'::regtype, 'int8'::regtype) THEN 'integer'
        WHEN atttypid IN ('text'::regtype, 'varchar'::regtype) THEN 'text'
        WHEN atttypid = 'numeric'::regtype THEN concat('numeric.', atttypmod & 65535)
        ELSE concat(atttypid, '.', atttypmod) END), hashtext(a::text), a.xmin,
        (SELECT string_agg(concat(e.oid, ':', hashtext(e.enumlabel)), ' ' ORDER BY e.oid) FROM pg_type t, pg_enum e
          WHERE t.oid = atttypid AND e.enumtypid IN (t.oid, t.typelem, t.typbasetype))
      FROM pg_attribute a WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped
      """;

  /** A table's columns, by name. */
  static Map<String, Attribute> of(Link link, long table) throws SQLException {
    Map<String, Attribute> columns = new HashMap<>();
    for (List<String> row : link.query(QUERY, Long.toString(table))) {
      List<String> labels = row.get(4).isEmpty() ? List.of() : List.of(row.get(4).split(" "));
      columns.put(row.get(0), new Attribute(row.get(1), row.get(2), row.get(3), labels));
    }
    return Map.copyOf(columns);
  }

  /**
   * What has changed the column's values since, if anything has.
   *
   * @param rewritten whether the table has a new file
   */
  Optional<String> changeTo(@Nullable Attribute now, boolean rewritten) {
    if (now == null || !kind.equals(now.kind)) {
      return Optional.of("has been dropped, renamed or given another type");
    }
    // Only ALTER COLUMN with its own type and a USING clause writes the same entry anew, and the
    // file.
    if (rewritten && digest.equals(now.digest) && !writer.equals(now.writer)) {
      return Optional.of("has been rewritten by ALTER TABLE");
    }
    return Set.copyOf(now.labels).containsAll(labels)
        ? Optional.empty()
        : Optional.of("has a renamed enum label");
  }
}
