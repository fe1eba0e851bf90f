package io.weft.postgres.read;

import io.weft.postgres.table.Column;
import io.weft.postgres.type.ServerType;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * How the server finds the rows whose column Flink reads as one of a batch's values. It may find
 * more, as where its equality ignores case or padding.
 *
 * @param left what to compare
 * @param cast the type of the values as they are sent
 * @param right a format that turns such a value into what {@code left} is compared with
 * @param possible whether any row could have this value. Others are not sent, as the server might
 *     refuse them.
 */
record KeyMatch(Column column, String left, String cast, String right, Predicate<Object> possible) {
  private static final String AS_SENT = "%s";
  private static final Pattern UUID_TEXT =
      Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

  /** Empty for an array whose elements the server cannot compare as Flink reads them. */
  static Optional<KeyMatch> of(Column column) {
    ServerType type = column.serverType();
    String name = column.quoted();
    Predicate<Object> noNul = value -> column.codec().print(value).indexOf('\0') < 0;
    if (type.array()) {
      LogicalType element = ServerType.scalarOf(column.type());
      boolean exact =
          element.is(LogicalTypeFamily.CHARACTER_STRING)
              ? type.isText()
              : type.extraDigits(element) <= 0;
      String widest = element.is(LogicalTypeFamily.INTEGER_NUMERIC) ? "int8[]" : type.cast();
      return Optional.of(new KeyMatch(column, name + "::" + widest, "text", "%s::" + widest, noNul))
          .filter(match -> exact);
    }
    if (column.type().is(LogicalTypeFamily.INTEGER_NUMERIC)) {
      return Optional.of(
          new KeyMatch(
              column,
              name,
              type.cast(),
              AS_SENT,
              value -> type.hasRoomFor(((Number) value).longValue())));
    }
    if (!AsRead.isText(column)) {
      return Optional.of(new KeyMatch(column, name, type.cast(), AS_SENT, value -> true));
    }
    Predicate<Object> text = value -> value.toString().indexOf('\0') < 0;
    return Optional.of(
        switch (type.name()) {
          case "text", "varchar", "bpchar", "citext" ->
              new KeyMatch(column, name, type.cast(), AS_SENT, text);
          case "uuid" ->
              new KeyMatch(
                  column,
                  name,
                  "uuid",
                  AS_SENT,
                  value -> UUID_TEXT.matcher(value.toString()).matches());
          case "enum" ->
              new KeyMatch(
                  column,
                  name + "::" + type.cast(),
                  "text",
                  "(SELECT e FROM unnest(enum_range(NULL::"
                      + type.cast().replace("%", "%%")
                      + ")) e WHERE e::text = %s)",
                  text);
          default -> new KeyMatch(column, AsRead.expression(column), "text", AS_SENT, text);
        });
  }

  /** Whether the column is compared with the values just as they are sent. */
  boolean isDirect() {
    return right.equals(AS_SENT) && !AsRead.losesDigits(column);
  }

  /** The condition for one value. */
  String condition(String value) {
    return AsRead.losesDigits(column)
        ? AsRead.within(column, value)
        : left + " = " + right.formatted(value);
  }
}
