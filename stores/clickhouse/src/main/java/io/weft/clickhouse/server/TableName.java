package io.weft.clickhouse.server;

import java.io.Serializable;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.api.ValidationException;

/** A table's name on its server. */
public record TableName(String database, String table) implements Serializable {
  private static final String PART = "(`(?:[^`\\\\]|\\\\.)++`|[^.`]+)";
  private static final Pattern NAME = Pattern.compile("(?:" + PART + "\\.)?" + PART);

  /** Reads {@code table} or {@code database.table}. A part with a dot stands in backticks. */
  public static TableName parse(String text) {
    Matcher parts = NAME.matcher(text);
    if (!parts.matches()) {
      throw new ValidationException(
          "Cannot use 'table-name' = '%s'. Write table or database.table, with backticks around a part that holds a dot."
              .formatted(text));
    }
    return new TableName(plain(Objects.toString(parts.group(1), "default")), plain(parts.group(2)));
  }

  private static String plain(String part) {
    return part.startsWith("`") ? Sql.unquote(part) : part;
  }

  public String quoted() {
    return Sql.name(database) + "." + Sql.name(table);
  }

  @Override
  public String toString() {
    return database + "." + table;
  }
}
