package io.weft.lookup.stream;

import static org.apache.flink.table.types.logical.utils.LogicalTypeCasts.supportsAvoidingCast;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getScale;

import java.io.Serializable;
import java.math.BigDecimal;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * A column to look up by. Flink's implicit casts round and truncate, which would find the row of
 * another key, so keys are brought to the column's type here.
 */
public record KeyColumn(String table, String name, LogicalType type) implements Serializable {

  /** Whether values of this type can be compared with the column's. */
  boolean accepts(LogicalType key) {
    return switch (type.getTypeRoot()) {
      case TINYINT, SMALLINT, INTEGER, BIGINT -> key.is(LogicalTypeFamily.INTEGER_NUMERIC);
      case DECIMAL -> key.is(LogicalTypeFamily.EXACT_NUMERIC);
      case DOUBLE -> key.is(LogicalTypeFamily.NUMERIC);
      case CHAR, VARCHAR -> key.is(LogicalTypeFamily.CHARACTER_STRING);
      case BINARY, VARBINARY -> key.is(LogicalTypeFamily.BINARY_STRING);
      case ARRAY, ROW -> supportsAvoidingCast(key, type.copy(true));
      default -> key.is(type.getTypeRoot());
    };
  }

  ValidationException refuse(String keyType) {
    return new ValidationException(
        String.format(
            "Cannot look up %s by a key of type %s: column '%s' is %s. Cast the key to that type.",
            table, keyType, name, type.copy(true).asSummaryString()));
  }

  /**
   * The column's value that equals a key, or null if it has none.
   *
   * @param key of an accepted type in Flink's internal form, or a {@link BigDecimal}
   */
  @Nullable Object valueOf(@Nullable Object key) {
    if (key == null) {
      return null;
    }
    return switch (type.getTypeRoot()) {
      case BIGINT -> key instanceof Long ? key : integer((Number) key);
      case INTEGER -> key instanceof Integer ? key : integer((Number) key);
      case SMALLINT, TINYINT -> integer((Number) key);
      case DOUBLE -> key instanceof Double ? key : (Object) number(key).doubleValue();
      case DECIMAL -> decimal(key);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          TimestampData.isCompact(getPrecision(type))
                  && ((TimestampData) key).getNanoOfMillisecond() != 0
              ? null
              : key;
      default -> key;
    };
  }

  private @Nullable Object integer(Number key) {
    long value = key.longValue();
    if (type.is(LogicalTypeRoot.BIGINT)) {
      return value;
    } else if (type.is(LogicalTypeRoot.INTEGER)) {
      return value == (int) value ? (Object) (int) value : null;
    } else if (type.is(LogicalTypeRoot.SMALLINT)) {
      return value == (short) value ? (Object) (short) value : null;
    }
    return value == (byte) value ? (Object) (byte) value : null;
  }

  private @Nullable Object decimal(Object key) {
    int precision = getPrecision(type);
    int scale = getScale(type);
    if (key instanceof DecimalData same && same.precision() == precision && same.scale() == scale) {
      return key;
    }
    Number number = number(key);
    BigDecimal exact =
        number instanceof BigDecimal big ? big : BigDecimal.valueOf(number.longValue());
    DecimalData rounded = DecimalData.fromBigDecimal(exact, precision, scale);
    return rounded != null && rounded.toBigDecimal().compareTo(exact) == 0 ? rounded : null;
  }

  private static Number number(Object key) {
    return key instanceof DecimalData decimal ? decimal.toBigDecimal() : (Number) key;
  }
}
