package io.weft.core.row;

import java.util.Comparator;
import java.util.Optional;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Flink's order of a column's values. */
public final class Ordering {
  private Ordering() {}

  /** Compares rows by their non-NULL values at a position, if the type has a total order. */
  public static Optional<Comparator<RowData>> of(LogicalType type, int at) {
    return Optional.ofNullable(
        switch (type.getTypeRoot()) {
          case TINYINT -> (a, b) -> Byte.compare(a.getByte(at), b.getByte(at));
          case SMALLINT -> (a, b) -> Short.compare(a.getShort(at), b.getShort(at));
          case INTEGER, DATE, TIME_WITHOUT_TIME_ZONE ->
              (a, b) -> Integer.compare(a.getInt(at), b.getInt(at));
          case BIGINT -> (a, b) -> Long.compare(a.getLong(at), b.getLong(at));
          case CHAR, VARCHAR -> Comparator.comparing(row -> row.getString(at));
          case DECIMAL -> {
            int precision = LogicalTypeChecks.getPrecision(type);
            int scale = LogicalTypeChecks.getScale(type);
            yield Comparator.comparing(row -> row.getDecimal(at, precision, scale));
          }
          case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> {
            int precision = LogicalTypeChecks.getPrecision(type);
            yield Comparator.comparing(row -> row.getTimestamp(at, precision));
          }
          default -> null;
        });
  }
}
