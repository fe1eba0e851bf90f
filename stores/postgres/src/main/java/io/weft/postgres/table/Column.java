package io.weft.postgres.table;

import io.weft.postgres.Sql;
import io.weft.postgres.type.Codec;
import io.weft.postgres.type.ServerType;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A declared column, bound to the server's.
 *
 * @param declared its name and type in Flink
 */
public record Column(RowType.RowField declared, StoredColumn stored, Codec codec) {
  private static final int SHOWN_CHARACTERS = 100;

  public LogicalType type() {
    return declared.getType();
  }

  public String quoted() {
    return Sql.quote(stored.name());
  }

  public ServerType serverType() {
    return stored.type();
  }

  /** Makes an expression of this column's type compare as it does in Flink. */
  public String ordered(String expression) {
    return serverType().isText() ? expression + " COLLATE \"C\"" : expression;
  }

  /**
   * Reads one of the column's values.
   *
   * @throws IOException if the declared type cannot hold it
   */
  public @Nullable Object parse(byte @Nullable [] text, TableName table) throws IOException {
    if (text == null) {
      if (type().isNullable()) {
        return null;
      }
      throw unreadable("NULL", table, null);
    }
    try {
      return codec.parser().parse(text);
    } catch (RuntimeException e) {
      throw unreadable(shorten(new String(text, StandardCharsets.UTF_8)), table, e);
    }
  }

  private IOException unreadable(String value, TableName table, @Nullable Exception cause) {
    return new IOException(
        String.format(
            "Cannot read column `%s` of %s: %s is no value of %s. Declare a type that holds it, or read a view that converts it.",
            declared.getName(), table, value, type().asSummaryString()),
        cause);
  }

  /** A value's text, cut to a length that suits a message. */
  public static String shorten(String text) {
    return text.length() > SHOWN_CHARACTERS ? text.substring(0, SHOWN_CHARACTERS) + "…" : text;
  }
}
