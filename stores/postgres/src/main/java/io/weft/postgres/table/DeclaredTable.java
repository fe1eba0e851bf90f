package io.weft.postgres.table;

import io.weft.core.group.Group;
import io.weft.core.group.WideTable;
import io.weft.postgres.Link;
import io.weft.postgres.Retrying;
import io.weft.postgres.Server;
import io.weft.postgres.Sql;
import io.weft.postgres.type.Codec;
import java.io.IOException;
import java.io.Serializable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A table as a DDL declares it. It does no I/O until it is opened.
 *
 * @param type the columns that the user sees
 * @param wide null without {@code weft.join}
 * @param create whether to create the table if it is missing
 * @param connections the most that one subtask writes with, or one TaskManager looks up with
 * @param retryLimit how long a write or a start is tried again
 */
public record DeclaredTable(
    Server server,
    TableName name,
    RowType type,
    List<String> key,
    List<String> partitionKey,
    @Nullable WideTable wide,
    boolean create,
    int connections,
    Duration retryLimit)
    implements Serializable {

  private static final String HIDDEN = "_weft_";

  public DeclaredTable {
    for (RowType.RowField field : type.getFields()) {
      if (Codec.of(field.getType()).isEmpty()) {
        throw new ValidationException(
            String.format(
                "Cannot use column `%s` of %s: the server has no type like %s. Use a scalar or an ARRAY; declare json and jsonb as STRING.",
                field.getName(), name, field.getType().asSummaryString()));
      }
    }
    List<RowType.RowField> stored = storedFields(type, wide);
    if (stored.size() > server.dialect().mostColumns()) {
      throw new ValidationException(
          String.format(
              "Cannot use %s: it has %d columns, of which %d are hidden ones for sequences, and the server allows %d. Split it, or put some values into an array.",
              name,
              stored.size(),
              stored.size() - type.getFieldCount(),
              server.dialect().mostColumns()));
    }
    Stream.concat(
            Stream.of(name.schema(), name.table()), stored.stream().map(RowType.RowField::getName))
        .filter(Sql::isTooLong)
        .forEach(tooLong -> {
          throw new ValidationException(
              String.format(
                  "Cannot use the name `%s` for %s: the server keeps %d bytes of a name. Shorten it.",
                  tooLong, name, Sql.MAX_NAME_BYTES));
        });
  }

  /** The column that holds a sequence column's value, and outlives a delete. */
  public static String hidden(String sequenceColumn) {
    return HIDDEN + sequenceColumn;
  }

  /** The column whose sequence a hidden one holds. */
  static Optional<String> shownBy(String column) {
    return Optional.of(column)
        .filter(c -> c.startsWith(HIDDEN))
        .map(c -> c.substring(HIDDEN.length()));
  }

  /** The user's columns, then the hidden ones. */
  List<RowType.RowField> storedFields() {
    return storedFields(type, wide);
  }

  private static List<RowType.RowField> storedFields(RowType type, @Nullable WideTable wide) {
    List<RowType.RowField> fields = new ArrayList<>(type.getFields());
    for (Group group : wide == null ? List.<Group>of() : wide.groups()) {
      for (String column : group.sequence()) {
        fields.add(
            new RowType.RowField(hidden(column), type.getTypeAt(type.getFieldIndex(column))));
      }
    }
    return fields;
  }

  /**
   * Removes all rows. The server's own TRUNCATE would leave them out of its log, so that a
   * changelog could not retract them.
   */
  public void empty() throws IOException {
    try (Retrying retrying = new Retrying(server, retryLimit)) {
      retrying.run(
          "truncate " + name,
          link -> {
            String table = bind(link).stored().name().quoted();
            link.connection().setNetworkTimeout(Runnable::run, 0);
            return link.query("DELETE FROM " + table);
          });
    }
  }

  /** Finds the table on the server, creating it first if that is asked for. */
  public Binding bind(Link link) throws SQLException, IOException {
    Optional<StoredTable> stored = StoredTable.find(link, name);
    if (stored.isPresent()) {
      LayoutVersion.check(stored.get());
    }
    if (create) {
      stored = Optional.of(Creation.ensure(link, this, stored.orElse(null)));
    }
    return new Binding(
        this,
        stored.orElseThrow(() ->
            new IOException(
                String.format(
                    "Cannot find table %s on %s. Set 'weft.create-table' = 'true', or run:%n%s;",
                    name, server, Creation.table(this)))));
  }
}
