package io.weft.clickhouse.encode;

import io.weft.clickhouse.server.Sql;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * How values of a Flink type go into a ClickHouse type.
 *
 * @param value writes one that is not NULL
 * @param blank stands in where a row has no value: NULL if the type has it, or else zero or empty
 */
record Codec(Encoder value, Consumer<Output> blank, boolean nullable) {
  private static final Pattern INTEGER = Pattern.compile("(U?)Int(8|16|32|64|128|256)");
  private static final int MOST_DIGITS = 76;
  private static final int MOST_FIXED_BYTES = 0xff_ffff;

  void write(RowData row, int at, Output out) {
    if (!row.isNullAt(at)) {
      value.write(row, at, out);
    } else if (nullable) {
      blank.accept(out);
    } else {
      throw new Misfit("NULL", "needs a Nullable type");
    }
  }

  /** Null if the types do not go together. */
  static @Nullable Codec of(LogicalType from, String to, ZoneId zone) {
    Sql.Call type = Sql.Call.parse(to);
    Matcher integer = INTEGER.matcher(type.name());
    if (integer.matches()) {
      int bits = Integer.parseInt(integer.group(2));
      return zeroed(Numbers.integer(from, bits, to.startsWith("Int")), bits / Byte.SIZE);
    }
    return switch (type.name()) {
      case "Nullable" -> orNull(of(from, type.argument(0), zone));
      case "LowCardinality" -> of(from, type.argument(0), zone);
      case "SimpleAggregateFunction" -> of(from, type.argument(1), zone);
      case "Bool" -> from.is(LogicalTypeRoot.BOOLEAN) ? of(from, "UInt8", zone) : null;
      case "Float32" ->
          from.is(LogicalTypeRoot.FLOAT)
              ? zeroed((row, at, out) -> out.number(Float.floatToIntBits(row.getFloat(at)), 4), 4)
              : null;
      case "Float64" ->
          switch (from.getTypeRoot()) {
            case FLOAT ->
                zeroed(
                    (row, at, out) -> out.number(Double.doubleToLongBits(row.getFloat(at)), 8), 8);
            case DOUBLE ->
                zeroed(
                    (row, at, out) -> out.number(Double.doubleToLongBits(row.getDouble(at)), 8), 8);
            default -> null;
          };
      case "Decimal" -> {
        int precision = type.number(0, MOST_DIGITS);
        int scale = type.number(1, precision);
        yield scale < 0
            ? null
            : zeroed(Numbers.decimal(from, precision, scale), Numbers.decimalWidth(precision));
      }
      case "String" -> zeroed(Texts.string(from), 1);
      case "FixedString" -> {
        int width = type.number(0, MOST_FIXED_BYTES);
        yield width < 0 ? null : zeroed(Texts.fixed(from, width), width);
      }
      case "UUID" -> zeroed(Texts.uuid(from), 16);
      case "IPv4" -> zeroed(Texts.address(from, false), 4);
      case "IPv6" -> zeroed(Texts.address(from, true), 16);
      case "Enum8" -> enumeration(from, type, 1);
      case "Enum16" -> enumeration(from, type, 2);
      case "Date" -> zeroed(Times.date(from, 0, 0xffff, 2), 2);
      case "Date32" -> zeroed(Times.date(from, Times.FIRST_DAY, Times.LAST_DAY, 4), 4);
      case "DateTime" ->
          zeroed(zoneOf(type, 0, zone).map(own -> Times.dateTime(from, own)).orElse(null), 4);
      case "DateTime64" -> {
        int digits = type.number(0, 9);
        yield digits < 0
            ? null
            : zeroed(
                zoneOf(type, 1, zone).map(own -> Times.dateTime64(from, own, digits)).orElse(null),
                8);
      }
      case "Array" -> from instanceof ArrayType array ? array(array, type, zone) : null;
      case "Map" -> from instanceof MapType map ? map(map, type, zone) : null;
      case "Tuple" -> from instanceof RowType row ? tuple(row, type, zone) : null;
      default -> null;
    };
  }

  private static Optional<ZoneId> zoneOf(Sql.Call type, int index, ZoneId server) {
    return index < type.arguments().size()
        ? Sql.zone(Sql.unquote(type.argument(index)))
        : Optional.of(server);
  }

  private static @Nullable Codec zeroed(@Nullable Encoder value, int blankBytes) {
    return value == null ? null : new Codec(value, out -> out.zeros(blankBytes), false);
  }

  private static @Nullable Codec orNull(@Nullable Codec inner) {
    if (inner == null) {
      return null;
    }
    Encoder flagged =
        (row, at, out) -> {
          out.number(0, 1);
          inner.value.write(row, at, out);
        };
    return new Codec(flagged, out -> out.number(1, 1), true);
  }

  private static @Nullable Codec enumeration(LogicalType from, Sql.Call type, int width) {
    Map<StringData, Integer> members = Texts.members(type);
    if (members.isEmpty()) {
      return null;
    }
    Encoder value = Texts.enumeration(from, members, width);
    int first = members.values().iterator().next();
    return value == null ? null : new Codec(value, out -> out.number(first, width), false);
  }

  private interface Element {
    void write(ArrayData array, int index, Output out);
  }

  private static @Nullable Element element(LogicalType from, String to, ZoneId zone) {
    Codec codec = of(from, to, zone);
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(from.copy(true));
    return codec == null
        ? null
        : (array, i, out) ->
            codec.write(GenericRowData.of(getter.getElementOrNull(array, i)), 0, out);
  }

  private static @Nullable Codec array(ArrayType from, Sql.Call type, ZoneId zone) {
    Element element = element(from.getElementType(), type.argument(0), zone);
    if (element == null) {
      return null;
    }
    return zeroed(
        (row, at, out) -> {
          ArrayData array = row.getArray(at);
          out.length(array.size());
          for (int i = 0; i < array.size(); i++) {
            element.write(array, i, out);
          }
        },
        1);
  }

  /** Entries go in the order of their bytes, so that a retraction equals its row. */
  private static @Nullable Codec map(MapType from, Sql.Call type, ZoneId zone) {
    Element key = element(from.getKeyType(), type.argument(0), zone);
    Element value = element(from.getValueType(), type.argument(1), zone);
    if (key == null || value == null) {
      return null;
    }
    return zeroed(
        (row, at, out) -> {
          MapData map = row.getMap(at);
          ArrayData keys = map.keyArray();
          ArrayData values = map.valueArray();
          out.length(map.size());
          int start = out.size();
          byte[][] entries = new byte[map.size()][];
          for (int i = 0; i < entries.length; i++) {
            key.write(keys, i, out);
            value.write(values, i, out);
            entries[i] = Arrays.copyOfRange(out.array(), start, out.size());
            out.truncate(start);
          }
          Arrays.sort(entries, Arrays::compare);
          for (byte[] entry : entries) {
            out.bytes(entry, 0, entry.length);
          }
        },
        1);
  }

  /** Members go by position. One that has a name is printed with it in front. */
  private static @Nullable Codec tuple(RowType from, Sql.Call type, ZoneId zone) {
    if (from.getFieldCount() != type.arguments().size()) {
      return null;
    }
    List<Codec> members = new ArrayList<>();
    for (String member : type.arguments()) {
      List<String> words = Sql.split(member, ' ');
      Codec codec = of(from.getTypeAt(members.size()), words.getLast(), zone);
      if (codec == null) {
        return null;
      }
      members.add(codec);
    }
    return new Codec(
        (row, at, out) -> {
          RowData nested = row.getRow(at, members.size());
          for (int i = 0; i < members.size(); i++) {
            members.get(i).write(nested, i, out);
          }
        },
        out -> members.forEach(member -> member.blank.accept(out)),
        false);
  }
}
