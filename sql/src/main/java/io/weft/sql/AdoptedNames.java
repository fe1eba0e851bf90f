package io.weft.sql;

import org.apache.flink.table.api.ValidationException;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;

/**
 * The names between which an adoption moves two tables. The one in use is {@code name}, and the
 * other waits as {@code original} or {@code wide}. No step changes or removes either table.
 */
record AdoptedNames(Catalog catalog, Identifier name, Identifier original, Identifier wide) {

  static AdoptedNames of(Catalog catalog, String table) {
    Identifier name = Arguments.name(table);
    if (!name.getObjectName().equals(name.getTableName())) {
      throw new ValidationException(
          "Cannot swap "
              + table
              + " with another table: it is a branch or a system table. Name the table itself.");
    }
    return new AdoptedNames(
        catalog,
        name,
        Identifier.create(name.getDatabaseName(), name.getObjectName() + "_before_weft"),
        Identifier.create(name.getDatabaseName(), name.getObjectName() + "_weft"));
  }

  boolean exists(Identifier table) {
    catalog.invalidateTable(table);
    try {
      catalog.getTable(table);
      return true;
    } catch (Catalog.TableNotExistException e) {
      return false;
    }
  }

  /** Whether a swap stopped between its two renames. */
  boolean isInterrupted() {
    return !exists(name) && exists(original) && exists(wide);
  }

  void checkFree(Identifier table, String action) {
    if (exists(table)) {
      throw new ValidationException(
          String.format(
              "Cannot %s %s: %s is in the way. Drop or rename it.",
              action, name.getFullName(), table.getFullName()));
    }
  }

  /** Puts {@code in} to use, and moves the table that was, if any, to {@code out}. */
  void swap(Identifier out, Identifier in)
      throws Catalog.TableNotExistException, Catalog.TableAlreadyExistException {
    if (exists(name)) {
      catalog.renameTable(name, out, false);
    }
    catalog.renameTable(in, name, false);
  }
}
