package io.weft.sql;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.table.api.ValidationException;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.table.FileStoreTable;
import org.jspecify.annotations.Nullable;

/** Reads the arguments of Weft's procedures. Any of them can be SQL's NULL. */
final class Arguments {

  private Arguments() {}

  /** Reads {@code database.table}. */
  static Identifier name(@Nullable String text) {
    try {
      Identifier name = Identifier.fromString(text);
      if (!name.getDatabaseName().isBlank() && !name.getTableName().isBlank()) {
        return name;
      }
    } catch (IllegalArgumentException e) {
      throw notAName(text, e);
    }
    throw notAName(text, null);
  }

  private static ValidationException notAName(@Nullable String text, @Nullable Exception cause) {
    return new ValidationException(
        "Cannot read " + shown(text) + " as a table's name. Write 'database.table'.", cause);
  }

  /** The table as it is now, whatever the catalog has cached. */
  static FileStoreTable table(Catalog catalog, Identifier name, String action)
      throws Catalog.TableNotExistException {
    catalog.invalidateTable(name);
    if (catalog.getTable(name) instanceof FileStoreTable table) {
      return table;
    }
    throw new ValidationException(
        "Cannot %s %s: it is not an ordinary table. Name one."
            .formatted(action, name.getFullName()));
  }

  /** Reads {@code a=1,b=2}. With no text it is every partition. */
  static Map<String, String> partition(@Nullable String text) {
    Map<String, String> values = new LinkedHashMap<>();
    if (text == null || text.isBlank()) {
      return values;
    }
    for (String part : text.split(",", -1)) {
      Map.Entry<String, String> value = setting(part);
      if (values.put(value.getKey(), value.getValue()) != null) {
        throw new ValidationException(
            "Cannot read the partition '%s': it names `%s` twice. Make one call for each partition."
                .formatted(text, value.getKey()));
      }
    }
    return values;
  }

  /** Reads {@code key = value}. The value may be empty. */
  static Map.Entry<String, String> setting(@Nullable String text) {
    String[] parts = text == null ? new String[0] : text.split("=", 2);
    if (parts.length < 2 || parts[0].isBlank()) {
      throw new ValidationException("Cannot read " + shown(text) + ". Write 'key = value'.");
    }
    return Map.entry(parts[0].strip(), parts[1].strip());
  }

  private static String shown(@Nullable String text) {
    return text == null ? "NULL" : "'" + text + "'";
  }
}
