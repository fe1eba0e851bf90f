package io.weft.clickhouse.server;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.api.ValidationException;

/** A table's name on its server. */
public record TableName(String database, String table) implements Serializable {
  /** Reads {@code table} or {@code database.table}. A part with a dot stands in backticks. */
  public static TableName parse(String text) {
    List<String> parts = Sql.split(text, '.').stream().map(Sql::unquote).toList();
    return switch (parts.size()) {
      case 1 -> new TableName("default", parts.get(0));
      case 2 -> new TableName(parts.get(0), parts.get(1));
      default ->
          throw new ValidationException(
              "Cannot use 'table-name' = '%s'. Write table or database.table.".formatted(text));
    };
  }

  public String quoted() {
    return Sql.name(database) + "." + Sql.name(table);
  }

  @Override
  public String toString() {
    return database + "." + table;
  }
}
