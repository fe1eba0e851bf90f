package io.weft.core.row;

import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getScale;

import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Turns some columns of a row into a {@link Key}. Thread-safe. */
public final class KeyFormat {
  private final int[] positions;
  private final Field[] fields;

  private interface Field {
    /** Appends the value, or returns false for a NULL that this format has no room for. */
    boolean write(RowData row, int position, Key key);
  }

  private interface Value {
    void write(RowData row, int position, Key key);
  }

  private KeyFormat(List<Integer> positions, List<Field> fields) {
    this.positions = positions.stream().mapToInt(Integer::intValue).toArray();
    this.fields = fields.toArray(Field[]::new);
  }

  /** A key to join on: a row with a NULL in these columns has none, as it matches nothing. */
  public static KeyFormat toJoin(RowType type, List<Integer> columns) {
    return new KeyFormat(
        columns, columns.stream().map(column -> notNull(type.getTypeAt(column))).toList());
  }

  /**
   * A key that identifies a row, where NULL is a value like any other. For NOT NULL columns it
   * equals the key of {@link #toJoin}.
   */
  public static KeyFormat toIdentify(RowType type, List<Integer> columns) {
    return new KeyFormat(
        columns,
        columns.stream()
            .map(type::getTypeAt)
            .map(column -> column.isNullable() ? nullable(column) : notNull(column))
            .toList());
  }

  /** Like {@link #toJoin}, but -0.0 equals 0.0, as in a filter. */
  public static KeyFormat toCompare(RowType type, List<Integer> columns) {
    return new KeyFormat(
        columns, columns.stream().map(column -> compared(type.getTypeAt(column))).toList());
  }

  private static Field compared(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case FLOAT -> notNull((row, at, key) -> key.add(Float.floatToIntBits(row.getFloat(at) + 0f)));
      case DOUBLE ->
          notNull((row, at, key) -> key.add(Double.doubleToLongBits(row.getDouble(at) + 0d)));
      default -> notNull(type);
    };
  }

  /** Refuses columns of a type that cannot be a key. */
  public static void check(RowType type, List<Integer> columns) {
    columns.forEach(column -> notNull(type.getTypeAt(column)));
  }

  /** The same format for rows that hold its columns at other positions. */
  public KeyFormat at(List<Integer> otherPositions) {
    return new KeyFormat(otherPositions, List.of(fields));
  }

  /** Fills {@code key}, and returns whether the row has one. */
  public boolean encode(RowData row, Key key) {
    key.clear();
    for (int i = 0; i < fields.length; i++) {
      if (!fields[i].write(row, positions[i], key)) {
        return false;
      }
    }
    return true;
  }

  private static Field notNull(LogicalType type) {
    return notNull(value(type));
  }

  private static Field notNull(Value value) {
    return (row, position, key) -> {
      if (row.isNullAt(position)) {
        return false;
      }
      value.write(row, position, key);
      return true;
    };
  }

  private static Field nullable(LogicalType type) {
    Field field = notNull(type);
    return (row, position, key) -> {
      key.add(row.isNullAt(position) ? 0 : 1);
      field.write(row, position, key);
      return true;
    };
  }

  /** Floating-point values are equal by their bits, as in the keys of Flink's own join. */
  private static Value value(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> (row, at, key) -> key.add(row.getBoolean(at) ? 1 : 0);
      case TINYINT -> (row, at, key) -> key.add(row.getByte(at));
      case SMALLINT -> (row, at, key) -> key.add(row.getShort(at));
      case INTEGER, DATE, TIME_WITHOUT_TIME_ZONE, INTERVAL_YEAR_MONTH ->
          (row, at, key) -> key.add(row.getInt(at));
      case BIGINT, INTERVAL_DAY_TIME -> (row, at, key) -> key.add(row.getLong(at));
      case FLOAT -> (row, at, key) -> key.add(Float.floatToIntBits(row.getFloat(at)));
      case DOUBLE -> (row, at, key) -> key.add(Double.doubleToLongBits(row.getDouble(at)));
      case CHAR, VARCHAR -> (row, at, key) -> addText((BinaryStringData) row.getString(at), key);
      case BINARY, VARBINARY -> (row, at, key) -> addBytes(row.getBinary(at), key);
      case DECIMAL -> decimal(getPrecision(type), getScale(type));
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          timestamp(getPrecision(type));
      case ARRAY -> array(((ArrayType) type).getElementType());
      case ROW -> nested(type.getChildren());
      default ->
          throw new ValidationException(
              "Cannot use a column of type "
                  + type.asSummaryString()
                  + " as a key. Use a scalar, ARRAY or ROW column.");
    };
  }

  private static Value decimal(int precision, int scale) {
    if (DecimalData.isCompact(precision)) {
      return (row, at, key) -> key.add(row.getDecimal(at, precision, scale).toUnscaledLong());
    }
    return (row, at, key) -> addBytes(row.getDecimal(at, precision, scale).toUnscaledBytes(), key);
  }

  private static Value timestamp(int precision) {
    return (row, at, key) -> {
      TimestampData time = row.getTimestamp(at, precision);
      key.add(time.getMillisecond());
      if (!TimestampData.isCompact(precision)) {
        key.add(time.getNanoOfMillisecond());
      }
    };
  }

  private static Value array(LogicalType elementType) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(elementType.copy(true));
    Field element = nullable(elementType);
    return (row, at, key) -> {
      ArrayData array = row.getArray(at);
      key.add(array.size());
      for (int i = 0; i < array.size(); i++) {
        element.write(GenericRowData.of(getter.getElementOrNull(array, i)), 0, key);
      }
    };
  }

  private static Value nested(List<LogicalType> types) {
    List<Field> members = types.stream().map(KeyFormat::nullable).toList();
    return (row, at, key) -> {
      RowData nested = row.getRow(at, members.size());
      for (int i = 0; i < members.size(); i++) {
        members.get(i).write(nested, i, key);
      }
    };
  }

  private static void addText(BinaryStringData text, Key key) {
    if (text.getBinarySection() == null) {
      addBytes(text.toString().getBytes(StandardCharsets.UTF_8), key);
      return;
    }
    MemorySegment[] segments = text.getSegments();
    if (segments.length == 1 && !segments[0].isOffHeap()) {
      addBytes(segments[0].getArray(), text.getOffset(), text.getSizeInBytes(), key);
    } else {
      addBytes(text.toBytes(), key);
    }
  }

  private static void addBytes(byte[] bytes, Key key) {
    addBytes(bytes, 0, bytes.length, key);
  }

  /** The length in the first word's lower half, then the bytes, padded with zeros. */
  private static void addBytes(byte[] bytes, int offset, int length, Key key) {
    int end = offset + length;
    int at = offset + Math.min(length, Integer.BYTES);
    key.add(length | partialWord(bytes, offset, at) << Integer.SIZE);
    for (; at + Long.BYTES <= end; at += Long.BYTES) {
      key.add(Bytes.getLong(bytes, at));
    }
    if (at < end) {
      key.add(partialWord(bytes, at, end));
    }
  }

  /** Fewer than eight bytes, padded with zeros. */
  private static long partialWord(byte[] bytes, int from, int to) {
    if (from + Long.BYTES <= bytes.length) {
      return Bytes.getLong(bytes, from) & ~(-1L << (Byte.SIZE * (to - from)));
    }
    long word = 0;
    for (int i = to - 1; i >= from; i--) {
      word = word << Byte.SIZE | (bytes[i] & 0xff);
    }
    return word;
  }
}
