package io.weft.postgres.hologres;

import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getScale;

import io.weft.postgres.Link;
import io.weft.postgres.table.Column;
import io.weft.postgres.table.StoredColumn;
import io.weft.postgres.table.StoredTable;
import io.weft.postgres.type.ServerType;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.List;
import java.util.Set;

/** The column types that Fixed Plan takes. */
final class Types {
  private static final Set<String> ALSO_IN_ARRAYS =
      Set.of("bool", "int2", "int4", "int8", "float4", "float8", "bpchar", "varchar", "text");
  private static final Set<String> ONLY_ALONE =
      Set.of("bytea", "json", "jsonb", "date", "timestamp", "timestamptz", "numeric");
  private static final Set<String> TIMES = Set.of("time", "timetz");

  private Types() {}

  /** Whether a batch of such values may be one array. The others are sent row by row. */
  static boolean unnests(ServerType type) {
    return !type.array()
        && (ALSO_IN_ARRAYS.contains(type.name()) || ONLY_ALONE.contains(type.name()));
  }

  /** Refuses a write that one of the table's types would make lock the table. */
  static void check(StoredTable table, List<StoredColumn> written, Version version)
      throws SQLException {
    for (StoredColumn column : table.columns()) {
      ServerType type = column.type();
      if (type.is("money") || (written.contains(column) && !isWritable(type))) {
        throw new SQLFeatureNotSupportedException(
            String.format(
                "column `%s` is %s, which Fixed Plan does not take, so each write would lock the"
                    + " table. Give the column another type, such as text.",
                column.name(), type.shown()));
      }
      if (written.contains(column) && TIMES.contains(type.name())) {
        version.require(
            Version.TIMES,
            "writing column `" + column.name() + "` of type " + type.shown(),
            "Give it another type, or upgrade");
      }
    }
  }

  private static boolean isWritable(ServerType type) {
    return type.array()
        ? ALSO_IN_ARRAYS.contains(type.name())
        : unnests(type) || TIMES.contains(type.name()) || type.shown().equals("roaringbitmap");
  }

  /**
   * A guard cannot name a collation, so text that it compares needs the database's to be Flink's.
   */
  static void checkOrder(String role, Column column, Link link) throws SQLException {
    if (!column.serverType().isText()) {
      return;
    }
    String collation =
        link.value("SELECT datcollate FROM pg_database WHERE datname = current_database()");
    if (!Set.of("C", "POSIX", "C.UTF-8", "C.utf8").contains(collation)) {
      throw new SQLFeatureNotSupportedException(
          String.format(
              "%s column `%s` is text, which the database orders by %s and Flink by its"
                  + " bytes. Use a number or a time.",
              role, column.declared().getName(), collation));
    }
  }

  /** A constant that no value of a sequence column is below. It stands in for a stored NULL. */
  static String least(Column sequence) {
    ServerType type = sequence.serverType();
    String text =
        switch (type.name()) {
          case "int2" -> Short.toString(Short.MIN_VALUE);
          case "int4" -> Integer.toString(Integer.MIN_VALUE);
          case "int8" -> Long.toString(Long.MIN_VALUE);
          case "numeric" -> leastDecimal(getPrecision(sequence.type()), getScale(sequence.type()));
          case "date", "timestamp", "timestamptz" -> "4713-01-01 BC";
          case "time" -> "00:00:00";
          default -> "";
        };
    return "'" + text + "'::" + type.cast();
  }

  private static String leastDecimal(int precision, int scale) {
    return "-0" + "9".repeat(precision - scale) + (scale == 0 ? "" : "." + "9".repeat(scale));
  }
}
