package io.weft.postgres.read;

import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getScale;

import io.weft.postgres.table.Column;
import io.weft.postgres.type.ServerType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/** What Flink makes of a stored value, said in SQL. */
final class AsRead {
  private AsRead() {}

  /** An expression that compares as the value that Flink reads from a scalar column does. */
  static String expression(Column column) {
    String name = column.quoted();
    ServerType type = column.serverType();
    if (isText(column) && type.isText()) {
      return column.stored().bytewise() ? name : column.ordered(name);
    }
    if (isText(column)) {
      // A cast to text would drop a char(n)'s padding, and add a mask to an inet.
      return "(CASE WHEN %1$s IS DISTINCT FROM NULL THEN concat(%1$s) END COLLATE \"C\")"
          .formatted(name);
    }
    if (!losesDigits(column)) {
      return name;
    }
    return type.is("numeric")
        ? "round(%s, %d)".formatted(name, getScale(column.type()))
        : "(%1$s - extract(microseconds FROM %1$s)::int4 %% %2$d * interval '1 microsecond')"
            .formatted(name, micros(column));
  }

  /** Whether a scalar column has digits after the point that Flink rounds or cuts off. */
  static boolean losesDigits(Column column) {
    return !column.serverType().array() && column.serverType().extraDigits(column.type()) > 0;
  }

  /**
   * For a column that {@link #losesDigits}, a condition that an index can serve: that it is read as
   * {@code value}.
   */
  static String within(Column column, String value) {
    String step =
        column.serverType().is("numeric")
            ? "1e-" + getScale(column.type())
            : "interval '" + micros(column) + " microseconds'";
    // A time of day wraps around at midnight.
    String bounds =
        column.serverType().is("time")
            ? "%1$s >= %2$s"
            : "%1$s BETWEEN %2$s - %3$s AND %2$s + %3$s";
    return bounds.formatted(column.quoted(), value, step)
        + " AND "
        + expression(column)
        + " = "
        + value;
  }

  static boolean isText(Column column) {
    return column.type().is(LogicalTypeFamily.CHARACTER_STRING);
  }

  private static int micros(Column column) {
    return (int)
        Math.pow(10, 6 - (column.serverType().is("time") ? 3 : getPrecision(column.type())));
  }
}
