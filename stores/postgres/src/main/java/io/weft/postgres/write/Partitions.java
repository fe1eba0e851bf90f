package io.weft.postgres.write;

import io.weft.postgres.Dialect;
import io.weft.postgres.Link;
import io.weft.postgres.table.Binding;
import io.weft.postgres.table.Creation;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.table.StoredTable;
import io.weft.postgres.table.TableName;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.ServerErrorMessage;

/** Creates the list partitions that rows need. */
final class Partitions {
  private static final String CHECK_VIOLATION = "23514";

  private Partitions() {}

  /**
   * Creates the partition for whose lack the server has rejected a change.
   *
   * @return its name, unless the change failed for another reason or its table is not partitioned
   *     by list
   */
  static Optional<TableName> createFor(
      Change change, Dml dml, SQLException failure, Binding table, Link link) throws SQLException {
    ServerErrorMessage report = Rejection.reportOf(failure).orElse(null);
    if (report == null
        || !CHECK_VIOLATION.equals(report.getSQLState())
        || report.getConstraint() != null) {
      return Optional.empty();
    }
    StoredTable parent =
        report.getSchema() == null || report.getTable() == null
            ? table.stored()
            : StoredTable.find(link, new TableName(report.getSchema(), report.getTable()))
                .orElse(table.stored());
    for (Input input : dml.inputs()) {
      if (parent.partitionKey().contains(input.column().stored().name())) {
        List<String> levels = table.declared().partitionKey();
        int level = levels.indexOf(input.column().declared().getName());
        List<String> further = level < 0 ? List.of() : levels.subList(level + 1, levels.size());
        Link.Call<TableName> create =
            () -> create(table.declared(), parent.name(), input.text(change), further, link);
        return Optional.of(
            table.declared().server().dialect() instanceof Dialect.Postgres
                ? link.transaction(() -> inheritIdentity(create.run(), link))
                : create.run());
      }
    }
    return Optional.empty();
  }

  /**
   * Gives a partition that this transaction has created its parent's REPLICA IDENTITY FULL, which a
   * changelog needs and the server does not pass on.
   */
  private static TableName inheritIdentity(TableName child, Link link) throws SQLException {
    String inherits =
        """
        SELECT EXISTS (SELECT FROM pg_inherits i JOIN pg_class parent ON parent.oid = i.inhparent
          WHERE i.inhrelid = to_regclass(?::text) AND parent.relreplident = 'f'
            AND i.xmin::text::int8 = txid_current() % 4294967296)
        """;
    if (link.value(inherits, child.quoted()).equals("t")) {
      link.query("ALTER TABLE " + child.quoted() + " REPLICA IDENTITY FULL");
    }
    return child;
  }

  /** Creates the partition of one value, itself partitioned by the first of {@code further}. */
  static TableName create(
      DeclaredTable declared,
      TableName parent,
      @Nullable String value,
      List<String> further,
      Link link)
      throws SQLException {
    TableName child = nameFor(parent, value, link);
    // DDL takes no parameters, so the server quotes the value.
    String literal = value == null ? "NULL" : link.value("SELECT quote_literal(?::text)", value);
    Creation.createOnce(
        link,
        "CREATE TABLE %s PARTITION OF %s FOR VALUES IN (%s)%s"
            .formatted(
                child.quoted(), parent.quoted(), literal, Creation.ending(declared, further)));
    return child;
  }

  /**
   * {@code <table>_<value>}, with a hash if anything but a partition of the table has that name.
   */
  private static TableName nameFor(TableName parent, @Nullable String value, Link link)
      throws SQLException {
    String taken =
        """
        SELECT count(*) FROM pg_class c WHERE c.oid = to_regclass(?::text)
          AND c.oid NOT IN (SELECT inhrelid FROM pg_inherits WHERE inhparent = to_regclass(?::text))
        """;
    TableName plain = parent.sibling(Creation.derivedName(parent.table(), "_" + value));
    // NULL must not take the name of the text 'null'.
    return value != null && link.value(taken, plain.quoted(), parent.quoted()).equals("0")
        ? plain
        : parent.sibling(Creation.hashedName(plain.table()));
  }
}
