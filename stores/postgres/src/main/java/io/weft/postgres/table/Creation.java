package io.weft.postgres.table;

import io.weft.postgres.Dialect;
import io.weft.postgres.Link;
import io.weft.postgres.Sql;
import io.weft.postgres.type.Codec;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.TransactionState;

/** Creates what is missing, while other subtasks and jobs may be doing the same. */
public final class Creation {
  /** What a statement fails with if another has just created the same thing. */
  private static final Set<String> EXISTS = Set.of("42P07", "42710", "23505", "42P06");

  private static final String VIEW_SUFFIX = "_joined";

  /**
   * What starts the comment on a table that Weft has made, and so may make ready for a changelog.
   */
  private static final String MARK = "Created by Weft";

  private Creation() {}

  /** Whether the declaration lets Weft create this table, and Weft has done so. */
  public static boolean isOwn(Binding table) {
    return table.declared().create() && table.stored().comment().startsWith(MARK);
  }

  /** The table, and beside a wide table the view of its join. Neither is changed if it exists. */
  static StoredTable ensure(Link link, DeclaredTable declared, @Nullable StoredTable found)
      throws SQLException, IOException {
    StoredTable stored = found;
    if (stored == null) {
      createOnce(link, table(declared, declared.server().dialect() instanceof Dialect.Postgres));
      stored =
          StoredTable.find(link, declared.name())
              .orElseThrow(() ->
                  new IOException(
                      "Cannot create table "
                          + declared.name()
                          + ": a type has its name. Choose another."));
    }
    TableName view = stored.name().sibling(derivedName(stored.name().table(), VIEW_SUFFIX));
    if (declared.wide() != null
        && link.value("SELECT to_regclass(?::text)", view.quoted()).isEmpty()) {
      Binding table = new Binding(declared, stored);
      createOnce(
          link,
          "CREATE VIEW %s AS SELECT %s FROM %s WHERE %s"
              .formatted(
                  view.quoted(),
                  Sql.list(table.columns(declared.type().getFieldNames()), Column::quoted),
                  stored.name().quoted(),
                  table.visibility().orElseThrow()));
    }
    return stored;
  }

  /** The statements with which a user creates a table, without their last semicolon. */
  static String table(DeclaredTable declared) {
    return table(declared, /* own= */ false);
  }

  private static String table(DeclaredTable declared, boolean own) {
    List<String> properties = declared.server().dialect().properties(declared);
    List<String> statements = new ArrayList<>(List.of(createTable(declared)));
    statements.addAll(properties);
    StringJoiner comment = new StringJoiner(", ");
    if (own) {
      comment.add(MARK);
    }
    if (declared.wide() != null) {
      comment.add(LayoutVersion.CURRENT);
    }
    if (comment.length() > 0) {
      statements.add("COMMENT ON TABLE %s IS '%s'".formatted(declared.name().quoted(), comment));
    }
    String all = String.join(";\n", statements);
    return properties.isEmpty() ? all : "BEGIN;\n" + all + ";\nCOMMIT";
  }

  private static String createTable(DeclaredTable declared) {
    String columns =
        Sql.list(
            declared.storedFields(),
            field -> definition(field) + (field.getType().isNullable() ? "" : " NOT NULL"));
    String key =
        declared.key().isEmpty() ? "" : ", PRIMARY KEY (" + Sql.quoteAll(declared.key()) + ")";
    return "CREATE TABLE %s (%s%s)%s"
        .formatted(
            declared.name().quoted(), columns, key, ending(declared, declared.partitionKey()));
  }

  /**
   * What ends the CREATE TABLE of a table or a partition. A list has one column, so each further
   * one of {@code partitionKey} partitions the partitions.
   */
  public static String ending(DeclaredTable declared, List<String> partitionKey) {
    return partitionKey.isEmpty()
        ? declared.server().dialect().storage(declared)
        : " PARTITION BY LIST (" + Sql.quote(partitionKey.get(0)) + ")";
  }

  static String definition(RowType.RowField field) {
    return Sql.quote(field.getName()) + " " + Codec.of(field.getType()).orElseThrow().ddl();
  }

  /** Runs a CREATE statement, and takes no offence if the name has been taken meanwhile. */
  public static void createOnce(Link link, String statement) throws SQLException {
    try (Statement plain = link.connection().createStatement()) {
      link.call(() -> plain.execute(statement));
    } catch (SQLException e) {
      if (!EXISTS.contains(String.valueOf(e.getSQLState()))) {
        throw e;
      }
      if (link.connection().getTransactionState() == TransactionState.FAILED) {
        link.query("ROLLBACK");
      }
    }
  }

  /** The two together, or where that is too long, their start and a hash. */
  public static String derivedName(String base, String suffix) {
    String name = base + suffix;
    return Sql.isTooLong(name) ? hashedName(name) : name;
  }

  /** As much of a name as fits before a hash of all of it. */
  public static String hashedName(String whole) {
    String name = whole;
    String hash =
        "_"
            + UUID.nameUUIDFromBytes(name.getBytes(StandardCharsets.UTF_8))
                .toString()
                .substring(24);
    while (Sql.isTooLong(name + hash)) {
      name = name.substring(0, name.offsetByCodePoints(name.length(), -1));
    }
    return name + hash;
  }
}
