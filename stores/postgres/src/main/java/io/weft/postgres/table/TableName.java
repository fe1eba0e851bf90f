package io.weft.postgres.table;

import io.weft.postgres.Sql;
import java.io.Serializable;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.api.ValidationException;

/**
 * A table's name, as {@code table} or {@code schema.table}.
 *
 * @param schema empty for the session's search path
 */
public record TableName(String schema, String table) implements Serializable {
  private static final String PART = "(\"(?:[^\"]|\"\")++\"|[^.\"][^.]*)";
  private static final Pattern NAME = Pattern.compile("(?:" + PART + "\\.)?" + PART);

  /** A part needs double quotes only if it holds a dot or starts with a quote. */
  public static TableName parse(String text) {
    Matcher parts = NAME.matcher(text);
    if (!parts.matches()) {
      throw new ValidationException(
          "Cannot use '"
              + text
              + "' as a table's name. Write table or schema.table, with double quotes around a part that holds a dot.");
    }
    return new TableName(unquote(Objects.toString(parts.group(1), "")), unquote(parts.group(2)));
  }

  private static String unquote(String part) {
    return part.startsWith("\"")
        ? part.substring(1, part.length() - 1).replace("\"\"", "\"")
        : part;
  }

  /** Another table of the same schema. */
  public TableName sibling(String name) {
    return new TableName(schema, name);
  }

  /** What the server would make of the name without quotes. */
  TableName folded() {
    return new TableName(schema.toLowerCase(Locale.ROOT), table.toLowerCase(Locale.ROOT));
  }

  public String quoted() {
    return (schema.isEmpty() ? "" : Sql.quote(schema) + ".") + Sql.quote(table);
  }

  @Override
  public String toString() {
    return (schema.isEmpty() ? "" : schema + ".") + table;
  }
}
