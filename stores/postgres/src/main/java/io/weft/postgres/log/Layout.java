package io.weft.postgres.log;

import io.weft.postgres.Link;
import io.weft.postgres.read.Select;
import io.weft.postgres.table.Column;
import io.weft.postgres.table.TableName;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What must stay as it is for the log to tell all about a table. The log has no DDL, so this is
 * compared with the catalog from time to time.
 *
 * @param table the oid that the name stands for, or 0
 * @param publication the table's entry in it, or "" if it does not cover the table
 * @param files by the oid of each member that holds rows
 * @param columns by name
 */
record Layout(
    long table, String publication, Map<Long, Long> files, Map<String, Attribute> columns) {
  /** A table's row type is as old as the table. */
  private static final String ATTACHED =
      """
      SELECT i.xmin FROM pg_inherits i, pg_depend d
      WHERE i.inhrelid IN (SELECT pg_partition_ancestors(?::oid)) AND i.inhparent IN (SELECT relid FROM pg_partition_tree(?::oid))
        AND (d.classid, d.refclassid, d.refobjid) = ('pg_type'::regclass, 'pg_class'::regclass, i.inhrelid)
        AND d.deptype = 'i' AND NOT d.xmin = i.xmin
      """;

  static Layout of(Link link, TableName name, String publication) throws SQLException {
    String oid = link.value("SELECT coalesce(to_regclass(?::text)::oid, 0)", name.quoted());
    long table = Long.parseLong(oid);
    Map<Long, Long> files = new HashMap<>();
    Member.of(link, table).stream()
        .filter(member -> member.holdsRows() && member.logged())
        .forEach(member -> files.put(member.oid(), member.file()));
    String entry =
        Publication.of(link, table, publication).stream()
            .filter(Publication::covers)
            .map(Publication::entry)
            .findFirst()
            .orElse("");
    return new Layout(table, entry, Map.copyOf(files), Attribute.of(link, table));
  }

  boolean holds(long relation) {
    return files.containsKey(relation);
  }

  /**
   * The layout as it is now.
   *
   * @throws IOException if the query's rows may have changed in a way that the log does not show
   */
  Layout renewed(Link link, Select select, Slot slot, boolean ignoresTruncate)
      throws SQLException, IOException {
    TableName name = select.table().stored().name();
    Layout before = this;
    Layout now = of(link, name, slot.publication());
    // Its parts are read one after another, and a change may have fallen between them.
    while (!now.equals(before)) {
      before = now;
      now = of(link, name, slot.publication());
    }
    if (now.table != table) {
      throw broken(name, "it has been dropped, renamed or replaced");
    }
    if (!now.publication.equals(publication)) {
      throw broken(
          name,
          "it has been taken out of the publication " + slot.publication() + ", wholly or in part");
    }
    checkColumns(now, select);
    if (ignoresTruncate || now.files.keySet().equals(files.keySet())) {
      return now;
    }
    if (!now.files.keySet().containsAll(files.keySet())) {
      throw unlisted(name, "a partition has been dropped, detached or made unlogged");
    }
    for (Member member : Member.of(link, table)) {
      if (member.holdsRows() && !holds(member.oid()) && cameWithRows(link, member)) {
        throw unlisted(name, member.name() + " has been attached with rows");
      }
    }
    return now;
  }

  private void checkColumns(Layout now, Select select) throws IOException {
    boolean rewritten =
        files.entrySet().stream()
            .anyMatch(file ->
                !file.getValue().equals(now.files.getOrDefault(file.getKey(), file.getValue())));
    for (Column column : select.sieve().columns()) {
      String name = column.stored().name();
      Attribute known = columns.get(name);
      Optional<String> change =
          known == null ? Optional.empty() : known.changeTo(now.columns.get(name), rewritten);
      if (change.isPresent()) {
        throw broken(select.table().stored().name(), "its column `" + name + "` " + change.get());
      }
    }
  }

  private boolean cameWithRows(Link link, Member member) throws SQLException {
    for (List<String> attached :
        link.query(ATTACHED, Long.toString(member.oid()), Long.toString(table))) {
      String older =
          "SELECT EXISTS (SELECT FROM "
              + member.name().quoted()
              + " WHERE age(xmin) >= age(?::xid))";
      if (link.value(older, attached.get(0)).equals("t")) {
        return true;
      }
    }
    return false;
  }

  static IOException broken(TableName table, String fault) {
    return new IOException("Cannot follow " + table + " any further: " + fault + ". " + Slot.ANEW);
  }

  /** The error for rows that have come or gone without a change of their own. */
  static IOException unlisted(TableName table, String event) {
    return new IOException(
        String.format(
            "Cannot follow %s any further: %s, and the log does not list those rows. %s Or set 'scan.ignore-truncate' = 'true' to go on without them.",
            table, event, Slot.ANEW));
  }
}
