package io.weft.bench;

import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.jspecify.annotations.Nullable;

/** A column of generated data, and the SQL that names a list of them. */
record Field(String name, Type type) implements Serializable {
  enum Type {
    BIGINT("BIGINT", "bigint"),
    STRING("STRING", "text"),
    INT("INT", "integer"),
    DATE("DATE", "date"),
    TIMESTAMP("TIMESTAMP(3)", "timestamp(3)"),
    MONEY("DECIMAL(15, 2)", "numeric(15, 2)");

    final String flink;
    final String postgres;

    Type(String flink, String postgres) {
      this.flink = flink;
      this.postgres = postgres;
    }

    /** A value drawn from {@code random}: an amount, a name or a small number. */
    Object value(long random) {
      return switch (this) {
        case BIGINT -> Long.valueOf(random >>> 40);
        case STRING -> text(random, 6);
        case INT, DATE -> Integer.valueOf((int) (random >>> 54));
        case TIMESTAMP -> TimestampData.fromEpochMillis(random >>> 24);
        case MONEY -> money(random >>> 40);
      };
    }

    long hash(RowData row, int position) {
      return switch (this) {
        case BIGINT -> row.getLong(position);
        case STRING -> row.getString(position).hashCode();
        case INT, DATE -> row.getInt(position);
        case TIMESTAMP -> row.getTimestamp(position, 3).getMillisecond();
        case MONEY -> row.getDecimal(position, 15, 2).toUnscaledLong();
      };
    }

    /** The value as a JDBC client takes it. */
    Object toJava(RowData row, int position) {
      return switch (this) {
        case BIGINT -> Long.valueOf(row.getLong(position));
        case STRING -> row.getString(position).toString();
        case INT -> Integer.valueOf(row.getInt(position));
        case DATE -> Date.valueOf(LocalDate.ofEpochDay(row.getInt(position)));
        case TIMESTAMP -> row.getTimestamp(position, 3).toTimestamp();
        case MONEY -> row.getDecimal(position, 15, 2).toBigDecimal();
      };
    }

    @Nullable Object fromJava(@Nullable Object value) {
      return value == null
          ? null
          : switch (this) {
            case BIGINT, INT -> value;
            case DATE -> Integer.valueOf((int) ((Date) value).toLocalDate().toEpochDay());
            case STRING -> StringData.fromString((String) value);
            case TIMESTAMP -> TimestampData.fromTimestamp((Timestamp) value);
            case MONEY -> DecimalData.fromBigDecimal((BigDecimal) value, 15, 2);
          };
    }
  }

  private static final byte[] PREFIX = "name-".getBytes(StandardCharsets.UTF_8);

  /** Value columns that go through the types in turn. */
  static List<Field> values(String prefix, int count) {
    Type[] types = {Type.BIGINT, Type.STRING, Type.INT};
    return IntStream.range(0, count)
        .mapToObj(i -> new Field(prefix + i, types[i % types.length]))
        .toList();
  }

  /** Columns such as {@code id BIGINT, price MONEY}, with the names of {@link Type}. */
  static List<Field> parse(String columns) {
    return Stream.of(columns.split(", "))
        .map(column -> column.split(" ", 2))
        .map(words -> new Field(words[0], Type.valueOf(words[1])))
        .toList();
  }

  /** A prefix and one letter for each of the lowest {@code nibbles} of {@code bits}. */
  static StringData text(long bits, int nibbles) {
    byte[] text = Arrays.copyOf(PREFIX, PREFIX.length + nibbles);
    for (int i = 0; i < nibbles; i++) {
      text[PREFIX.length + i] = (byte) ('a' + ((bits >>> (4 * i)) & 15));
    }
    return StringData.fromBytes(text);
  }

  static DecimalData money(long cents) {
    return DecimalData.fromUnscaledLong(cents, 15, 2);
  }

  static List<Field> concat(List<List<Field>> lists) {
    return lists.stream().flatMap(List::stream).toList();
  }

  static RowType rowType(List<Field> fields) {
    return (RowType)
        LogicalTypeParser.parse("ROW<" + ddl(fields) + ">", Field.class.getClassLoader());
  }

  static String ddl(List<Field> fields) {
    return fields.stream().map(f -> f.name + " " + f.type.flink).collect(Collectors.joining(", "));
  }

  static String names(String qualifier, List<Field> fields) {
    return fields.stream().map(f -> qualifier + f.name).collect(Collectors.joining(", "));
  }

  static String nulls(List<Field> fields) {
    return fields.stream()
        .map(f -> "CAST(NULL AS " + f.type.flink + ")")
        .collect(Collectors.joining(", "));
  }

  /** The join condition on these columns between the tables {@code l} and {@code r}. */
  static String equal(List<Field> fields) {
    return equal(fields, "l", "r");
  }

  static String equal(List<Field> fields, String left, String right) {
    return fields.stream()
        .map(f -> left + "." + f.name + " = " + right + "." + f.name)
        .collect(Collectors.joining(" AND "));
  }
}
