package io.weft.postgres.type;

import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getScale;

import java.util.Map;
import java.util.Set;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * A column's type as the server has it, with domains resolved.
 *
 * @param shown as a DDL spells it, with its modifier
 * @param name that of a built-in type, or of an array's elements; {@code enum}, {@code citext} or
 *     {@code other} for the rest
 * @param cast what to cast a parameter to. It has no modifier: an explicit cast would cut a long
 *     text short, where an assignment fails.
 * @param modifier the server's {@code atttypmod}, or -1
 * @param commas whether commas part the values in an array, as they do not for a box or a geometry
 */
public record ServerType(
    String shown, String name, boolean array, String cast, int modifier, boolean commas) {
  private static final Map<String, Integer> INTEGER_BITS =
      Map.of("int2", 16, "int4", 32, "int8", 64);

  /** These have a Flink type of their own. Every other type is read and written as a string. */
  private static final Set<String> NOT_TEXT =
      Set.of(
          "bool",
          "int2",
          "int4",
          "int8",
          "float4",
          "float8",
          "bytea",
          "date",
          "time",
          "timestamp",
          "timestamptz");

  /** A length or a numeric's digits are counted from here. */
  private static final int HEADER = 4;

  /** Whether the two types have values of the same kind. */
  public boolean matches(LogicalType declared) {
    return declared.is(LogicalTypeRoot.ARRAY) == array
        && (commas || !array)
        && switch (scalarOf(declared).getTypeRoot()) {
          case BOOLEAN -> is("bool");
          case TINYINT, SMALLINT, INTEGER, BIGINT -> INTEGER_BITS.containsKey(name);
          case FLOAT -> is("float4");
          case DOUBLE -> is("float8");
          case DECIMAL -> is("numeric");
          case CHAR, VARCHAR -> !NOT_TEXT.contains(name);
          case BINARY, VARBINARY -> is("bytea");
          case DATE -> is("date");
          case TIME_WITHOUT_TIME_ZONE -> is("time");
          case TIMESTAMP_WITHOUT_TIME_ZONE -> is("timestamp");
          case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> is("timestamptz");
          case INTERVAL_YEAR_MONTH, INTERVAL_DAY_TIME -> is("interval");
          default -> false;
        };
  }

  /**
   * The digits after the point that the server keeps and the declared type lacks; negative where
   * the server would round.
   */
  public int extraDigits(LogicalType declared) {
    LogicalType scalar = scalarOf(declared);
    int fraction = modifier < 0 ? 6 : modifier;
    return switch (scalar.getTypeRoot()) {
      // The scale is a signed number of 11 bits.
      case DECIMAL ->
          modifier < 0 ? Short.MAX_VALUE : ((modifier - HEADER) << 21 >> 21) - getScale(scalar);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          fraction - getPrecision(scalar);
      // Flink keeps milliseconds, whatever the declared precision.
      case TIME_WITHOUT_TIME_ZONE ->
          fraction < getPrecision(scalar) ? -1 : Math.max(0, fraction - 3);
      default -> 0;
    };
  }

  /** Whether an integer column can hold this value. True of every other column. */
  public boolean hasRoomFor(long value) {
    int spare = Long.SIZE - INTEGER_BITS.getOrDefault(name, Long.SIZE);
    return value << spare >> spare == value;
  }

  public boolean is(String typeName) {
    return name.equals(typeName);
  }

  public boolean isText() {
    return is("text") || is("varchar");
  }

  /** The type itself, or that of an array's innermost elements. */
  public static LogicalType scalarOf(LogicalType type) {
    return type instanceof ArrayType nested ? scalarOf(nested.getElementType()) : type;
  }
}
