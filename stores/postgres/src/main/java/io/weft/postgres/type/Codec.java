package io.weft.postgres.type;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getScale;

import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.Optional;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.postgresql.util.PGbytea;

/**
 * Turns the values of one Flink type into the server's text, and back. Text is the one format that
 * every type has, in query results, parameters and the replication log alike.
 *
 * <p>Values are Flink's internal ones, never null.
 *
 * @param ddl the type of a column that Weft creates
 */
public record Codec(String ddl, Printer printer, Parser parser) {
  private static final int LONG_DIGITS = 19;

  /** The most digits after a numeric's point. Rounding from an exponent far beyond would hang. */
  private static final int MOST_SCALE = 16_383;

  /** Appends a value's text. */
  @FunctionalInterface
  public interface Printer {
    void print(Object value, StringBuilder out);
  }

  /**
   * Reads a value, which may keep {@code text}. Throws an unchecked exception if Flink's type
   * cannot hold it.
   */
  @FunctionalInterface
  public interface Parser {
    Object parse(byte[] text);
  }

  /** The codec of a type, unless the server has nothing like it. */
  public static Optional<Codec> of(LogicalType type) {
    Printer plain = (value, out) -> out.append(value);
    return Optional.ofNullable(
        switch (type.getTypeRoot()) {
          case BOOLEAN -> new Codec("boolean", plain, Codec::truth);
          case TINYINT -> new Codec("smallint", plain, text -> (byte) integer(text, Byte.SIZE));
          case SMALLINT -> new Codec("smallint", plain, text -> (short) integer(text, Short.SIZE));
          case INTEGER ->
              new Codec(
                  "integer",
                  (value, out) -> out.append((int) value),
                  text -> (int) integer(text, Integer.SIZE));
          case BIGINT ->
              new Codec(
                  "bigint",
                  (value, out) -> out.append((long) value),
                  text -> integer(text, Long.SIZE));
          case FLOAT -> new Codec("real", plain, text -> Float.valueOf(ascii(text)));
          case DOUBLE -> new Codec("double precision", plain, text -> Double.valueOf(ascii(text)));
          case DECIMAL -> decimal(getPrecision(type), getScale(type));
          // Not char(n), which would pad.
          case CHAR, VARCHAR -> new Codec("text", plain, StringData::fromBytes);
          case BINARY, VARBINARY ->
              new Codec(
                  "bytea",
                  (value, out) -> HexFormat.of().formatHex(out.append("\\x"), (byte[]) value),
                  Codec::bytes);
          case DATE -> new Codec("date", Times::printDate, Times::parseDate);
          case TIME_WITHOUT_TIME_ZONE -> new Codec("time", Times::printTime, Times::parseTime);
          case TIMESTAMP_WITHOUT_TIME_ZONE -> timestamp("timestamp", "", getPrecision(type));
          case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
              timestamp("timestamptz", "+00", getPrecision(type));
          case INTERVAL_YEAR_MONTH ->
              new Codec(
                  "interval",
                  (value, out) -> out.append(value).append(" months"),
                  Times::parseMonths);
          case INTERVAL_DAY_TIME -> new Codec("interval", Times::printMillis, Times::parseMillis);
          case ARRAY -> ArrayText.codec(((ArrayType) type).getElementType()).orElse(null);
          default -> null;
        });
  }

  public String print(Object value) {
    StringBuilder text = new StringBuilder();
    printer.print(value, text);
    return text.toString();
  }

  static String ascii(byte[] text) {
    return new String(text, US_ASCII);
  }

  private static boolean truth(byte[] text) {
    if (text[0] != 't' && text[0] != 'f') {
      throw new IllegalArgumentException("not a boolean");
    }
    return text[0] == 't';
  }

  /** Other text comes if the column is given another type while a job runs. */
  private static long integer(byte[] text, int bits) {
    boolean negative = text[0] == '-';
    int start = negative ? 1 : 0;
    // Turns negative at any fault, so that the loop needs no branch.
    int faults = (text.length - start - 1) | (LONG_DIGITS + start - text.length);
    long value = 0;
    for (int i = start; i < text.length; i++) {
      int digit = text[i] - '0';
      faults |= digit | (9 - digit);
      value = value * 10 - digit;
    }
    if (faults < 0 || value > 0) {
      throw new NumberFormatException("not an integer of 64 bits");
    }
    value = negative ? value : Math.negateExact(value);
    if (value << (Long.SIZE - bits) >> (Long.SIZE - bits) != value) {
      throw new ArithmeticException("out of range");
    }
    return value;
  }

  /** Rounds to the declared scale, as Flink's CAST does. */
  private static Codec decimal(int precision, int scale) {
    return new Codec(
        "numeric(" + precision + "," + scale + ")",
        (value, out) -> out.append(((DecimalData) value).toBigDecimal().toPlainString()),
        text -> {
          BigDecimal exact = new BigDecimal(ascii(text));
          DecimalData value =
              Math.abs((long) exact.scale()) > MOST_SCALE
                  ? null
                  : DecimalData.fromBigDecimal(exact, precision, scale);
          if (value == null) {
            throw new ArithmeticException("out of range");
          }
          return value;
        });
  }

  private static Codec timestamp(String ddl, String zone, int precision) {
    int unit = (int) Math.pow(10, 9 - precision);
    return new Codec(
        precision < 6 ? ddl + "(" + precision + ")" : ddl,
        (value, out) -> Times.printTimestamp((TimestampData) value, zone, out),
        text -> Times.parseTimestamp(text, unit));
  }

  private static byte[] bytes(byte[] text) {
    try {
      return PGbytea.toBytes(text);
    } catch (SQLException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
