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
          case BOOLEAN -> new Codec("boolean", plain, text -> text[0] == 't');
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
          case INTERVAL_DAY_TIME ->
              new Codec(
                  "interval",
                  (value, out) -> out.append(value).append(" milliseconds"),
                  Times::parseMillis);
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

  /** The server's integers are plain digits, and never have more than 64 bits. */
  private static long integer(byte[] text, int bits) {
    boolean negative = text[0] == '-';
    long value = 0;
    for (int i = negative ? 1 : 0; i < text.length; i++) {
      value = value * 10 - (text[i] - '0');
    }
    value = negative ? value : -value;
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
          DecimalData value =
              DecimalData.fromBigDecimal(new BigDecimal(ascii(text)), precision, scale);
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
