package io.weft.postgres.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.hologres.client.impl.binlog.HoloBinlogDecoder;
import com.alibaba.hologres.client.model.TableSchema;
import com.alibaba.hologres.client.model.binlog.BinlogRecord;
import io.weft.postgres.table.Column;
import io.weft.postgres.table.TableName;
import io.weft.postgres.type.Codec;
import io.weft.postgres.type.ServerType;
import java.io.IOException;
import java.lang.reflect.Array;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/**
 * Reads columns out of holo-client's records. Each value goes by way of the server's text, so that
 * it is rounded and checked by the code that does so for a scan.
 */
final class Values {
  private static final long MILLIS_PER_DAY = 86_400_000;
  private static final Codec BYTES = codec(new VarBinaryType());
  private static final Codec DATE = codec(new DateType());
  private static final Codec TIME = codec(new TimeType(3));
  private static final Codec TIMESTAMP = codec(new TimestampType(6));
  private static final Codec TEXTS = codec(new ArrayType(VarCharType.STRING_TYPE));
  private static final Set<String> ELEMENTS =
      Set.of("bool", "int4", "int8", "float4", "float8", "text", "varchar");

  /** The length of a char(n) is counted from here. */
  private static final int HEADER = 4;

  private final TableName table;
  private final List<Column> columns;
  private final List<Function<Object, String>> printers = new ArrayList<>();

  /** The columns' places in the records of {@link #schema}. An ALTER TABLE brings another. */
  private final int[] places;

  private @Nullable TableSchema schema;

  /** Refuses a column whose values the records do not have in full. */
  Values(TableName table, List<Column> columns) throws IOException {
    this.table = table;
    this.columns = columns;
    this.places = new int[columns.size()];
    for (Column column : columns) {
      Function<Object, String> printer = printer(column.serverType());
      if (printer == null) {
        throw Extent.refusal(
            table,
            "holo-client does not give column `%s`, of type %s, as a query does. Leave it out, or change its type."
                .formatted(column.stored().name(), column.serverType().shown()));
      }
      printers.add(printer);
    }
  }

  @Nullable Object of(BinlogRecord record, int column) throws IOException {
    if (!record.getSchema().equals(schema)) {
      locate(record.getSchema());
    }
    Object value = record.getObject(places[column]);
    return columns
        .get(column)
        .parse(value == null ? null : printers.get(column).apply(value).getBytes(UTF_8), table);
  }

  private void locate(TableSchema next) throws IOException {
    for (int i = 0; i < places.length; i++) {
      String name = columns.get(i).stored().name();
      Integer place = next.getColumnIndex(name);
      if (place == null) {
        throw Extent.refusal(
            table, "its records have no column `" + name + "`. Take it out of the query.");
      }
      places[i] = place;
    }
    schema = next;
  }

  // holo-client's dates and times are of the legacy classes, and it takes the JVM's zone off some.
  @SuppressWarnings("JavaUtilDate")
  private static @Nullable Function<Object, String> printer(ServerType type) {
    if (type.array()) {
      return ELEMENTS.contains(type.name()) ? Values::array : null;
    }
    long offset = HoloBinlogDecoder.TIMEZONE_OFFSET;
    return switch (type.name()) {
      case "bool",
          "int2",
          "int4",
          "int8",
          "float4",
          "float8",
          "numeric",
          "text",
          "varchar",
          "json",
          "jsonb" ->
          Object::toString;
      case "bpchar" -> value -> padded((String) value, type.modifier() - HEADER);
      case "bytea" -> BYTES::print;
      case "date" ->
          value -> DATE.print((int) Math.floorDiv(((Date) value).getTime(), MILLIS_PER_DAY));
      case "time" -> value -> TIME.print((int) (((Date) value).getTime() + offset));
      case "timestamp" -> value -> timestamp((Timestamp) value, offset);
      case "timestamptz" -> value -> timestamp((Timestamp) value, 0);
      default -> type.shown().endsWith("roaringbitmap") ? BYTES::print : null;
    };
  }

  @SuppressWarnings("JavaUtilDate")
  private static String timestamp(Timestamp value, long offset) {
    return TIMESTAMP.print(
        TimestampData.fromEpochMillis(value.getTime() + offset, value.getNanos() % 1_000_000));
  }

  /** holo-client pads by UTF-16 units, and the server by characters. */
  private static String padded(String text, int length) {
    return text + " ".repeat(Math.max(0, length - text.codePointCount(0, text.length())));
  }

  private static String array(Object array) {
    Object[] elements = new Object[Array.getLength(array)];
    Arrays.setAll(
        elements, i -> StringData.fromString(Objects.toString(Array.get(array, i), null)));
    return TEXTS.print(new GenericArrayData(elements));
  }

  private static Codec codec(LogicalType type) {
    return Codec.of(type).orElseThrow();
  }
}
