package io.weft.clickhouse.encode;

import com.google.common.net.InetAddresses;
import com.google.common.primitives.Ints;
import io.weft.clickhouse.server.Sql;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/** Encoders of text and bytes, and of the types that Flink holds as text. */
final class Texts {
  private static final Pattern UUID_FORM =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private Texts() {}

  static @Nullable Encoder string(LogicalType from) {
    if (from.is(LogicalTypeFamily.BINARY_STRING)) {
      return (row, at, out) -> {
        byte[] bytes = row.getBinary(at);
        out.length(bytes.length);
        out.bytes(bytes, 0, bytes.length);
      };
    }
    return ofText(
        from,
        (row, at, out) -> {
          BinaryStringData text = (BinaryStringData) row.getString(at);
          text.ensureMaterialized();
          out.text(text);
        });
  }

  static @Nullable Encoder fixed(LogicalType from, int width) {
    boolean binary = from.is(LogicalTypeFamily.BINARY_STRING);
    Encoder padded =
        (row, at, out) -> {
          byte[] bytes = binary ? row.getBinary(at) : row.getString(at).toBytes();
          if (bytes.length > width) {
            throw new Misfit("a value of " + bytes.length + " bytes", "is too long");
          }
          out.bytes(bytes, 0, bytes.length);
          out.zeros(width - bytes.length);
        };
    return binary ? padded : ofText(from, padded);
  }

  static @Nullable Encoder uuid(LogicalType from) {
    return ofText(
        from,
        (row, at, out) -> {
          String text = row.getString(at).toString();
          if (!UUID_FORM.matcher(text).matches()) {
            throw new Misfit(Sql.literal(text), "is no UUID");
          }
          UUID uuid = UUID.fromString(text);
          out.number(uuid.getMostSignificantBits(), Long.BYTES);
          out.number(uuid.getLeastSignificantBits(), Long.BYTES);
        });
  }

  static @Nullable Encoder address(LogicalType from, boolean six) {
    return ofText(
        from,
        (row, at, out) -> {
          String text = row.getString(at).toString();
          byte[] bytes =
              InetAddresses.isInetAddress(text) ? InetAddresses.forString(text).getAddress() : null;
          if (bytes == null || (!six && bytes.length != Integer.BYTES)) {
            throw new Misfit(Sql.literal(text), "is no such address");
          }
          if (!six) {
            out.number(ByteBuffer.wrap(bytes).getInt(), Integer.BYTES);
            return;
          }
          if (bytes.length == Integer.BYTES) {
            // As ::ffff:a.b.c.d.
            out.zeros(10);
            out.number(-1, 2);
          }
          out.bytes(bytes, 0, bytes.length);
        });
  }

  static @Nullable Encoder enumeration(
      LogicalType from, Map<StringData, Integer> members, int width) {
    return ofText(
        from,
        (row, at, out) -> {
          Integer number = members.get(row.getString(at));
          if (number == null) {
            throw new Misfit(Sql.literal(row.getString(at).toString()), "is none of its members");
          }
          out.number(number, width);
        });
  }

  /** None if they are not printed as a name and a number each. */
  static Map<StringData, Integer> members(Sql.Call enumeration) {
    Map<StringData, Integer> members = new LinkedHashMap<>();
    for (String member : enumeration.arguments()) {
      List<String> sides = Sql.split(member, '=');
      Integer number = sides.size() == 2 ? Ints.tryParse(sides.get(1)) : null;
      if (number == null) {
        return Map.of();
      }
      members.put(StringData.fromString(Sql.unquote(sides.get(0))), number);
    }
    return Collections.unmodifiableMap(members);
  }

  private static @Nullable Encoder ofText(LogicalType from, Encoder encoder) {
    return from.is(LogicalTypeFamily.CHARACTER_STRING) ? encoder : null;
  }
}
