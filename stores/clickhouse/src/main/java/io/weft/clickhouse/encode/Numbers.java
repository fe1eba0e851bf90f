package io.weft.clickhouse.encode;

import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getScale;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/** Encoders of exact numbers. They neither round nor wrap. */
final class Numbers {
  private Numbers() {}

  private interface Whole {
    long get(RowData row, int at);
  }

  static @Nullable Encoder integer(LogicalType from, int bits, boolean signed) {
    BigInteger limit = BigInteger.ONE.shiftLeft(signed ? bits - 1 : bits);
    BigInteger least = signed ? limit.negate() : BigInteger.ZERO;
    return exact(from, 0, least, limit.subtract(BigInteger.ONE), bits / Byte.SIZE);
  }

  static @Nullable Encoder decimal(LogicalType from, int precision, int scale) {
    BigInteger most = BigInteger.TEN.pow(precision).subtract(BigInteger.ONE);
    return exact(from, scale, most.negate(), most, decimalWidth(precision));
  }

  static int decimalWidth(int precision) {
    return precision <= 9 ? 4 : precision <= 18 ? 8 : precision <= 38 ? 16 : 32;
  }

  /** The bounds are those of the unscaled value. */
  private static @Nullable Encoder exact(
      LogicalType from, int scale, BigInteger least, BigInteger most, int width) {
    boolean decimal = from.is(LogicalTypeRoot.DECIMAL);
    int precision = decimal ? getPrecision(from) : 0;
    int fromScale = decimal ? getScale(from) : 0;
    Whole unscaled =
        switch (from.getTypeRoot()) {
          case BOOLEAN -> (row, at) -> row.getBoolean(at) ? 1 : 0;
          case TINYINT -> RowData::getByte;
          case SMALLINT -> RowData::getShort;
          case INTEGER -> RowData::getInt;
          case BIGINT -> RowData::getLong;
          case DECIMAL -> (row, at) -> row.getDecimal(at, precision, fromScale).toUnscaledLong();
          default -> null;
        };
    if (unscaled == null) {
      return null;
    }
    if (fromScale == scale && DecimalData.isCompact(precision)) {
      long min = least.max(BigInteger.valueOf(Long.MIN_VALUE)).longValue();
      long max = most.min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
      return (row, at, out) -> {
        long value = unscaled.get(row, at);
        if (value < min || value > max) {
          throw Misfit.outOfRange(BigDecimal.valueOf(value, scale));
        }
        out.number(value, width);
      };
    }
    return (row, at, out) -> {
      BigDecimal value =
          decimal
              ? row.getDecimal(at, precision, fromScale).toBigDecimal()
              : BigDecimal.valueOf(unscaled.get(row, at));
      BigDecimal scaled = value.setScale(scale, RoundingMode.DOWN);
      if (scaled.compareTo(value) != 0) {
        throw new Misfit(value, "has more decimal places than it keeps");
      }
      BigInteger digits = scaled.unscaledValue();
      if (digits.compareTo(least) < 0 || digits.compareTo(most) > 0) {
        throw Misfit.outOfRange(value);
      }
      out.number(digits, width);
    };
  }
}
