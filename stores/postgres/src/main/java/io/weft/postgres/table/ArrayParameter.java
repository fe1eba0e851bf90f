package io.weft.postgres.table;

import io.weft.postgres.Dialect;
import io.weft.postgres.Link;
import io.weft.postgres.type.ArrayText;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;

/**
 * A column's values in a batch, as one parameter. Those that the server stores just as Flink has
 * them travel in binary form, which neither side has to print or parse. Others travel as text.
 */
public sealed interface ArrayParameter {
  /** Starts a parameter that its statement casts to an array of {@code cast}. */
  static ArrayParameter of(Column column, String cast, Dialect dialect) {
    IntFunction<Object[]> holder =
        switch (column.type().getTypeRoot() + " " + cast) {
          case "SMALLINT int2" -> Short[]::new;
          case "INTEGER int4" -> Integer[]::new;
          case "BIGINT int8" -> Long[]::new;
          case "FLOAT float4" -> Float[]::new;
          case "DOUBLE float8" -> Double[]::new;
          case "VARCHAR text", "VARCHAR varchar" -> String[]::new;
          default -> null;
        };
    return holder == null || !dialect.takesBinaryArrays()
        ? new Text(new ArrayText(column.codec(), column.type()))
        : new Binary(cast, holder, new ArrayList<>());
  }

  /** What {@link Link#prepare} binds for each of them. */
  static List<Object> finish(List<ArrayParameter> arrays, Link link) throws SQLException {
    List<Object> parameters = new ArrayList<>(arrays.size());
    for (ArrayParameter array : arrays) {
      parameters.add(array.finish(link));
    }
    return parameters;
  }

  Object finish(Link link) throws SQLException;

  /** Adds one of Flink's internal values. */
  void add(@Nullable Object value);

  /** An array literal. */
  record Text(ArrayText text) implements ArrayParameter {
    @Override
    public void add(@Nullable Object value) {
      text.add(value);
    }

    @Override
    public Object finish(Link link) {
      return text.finish();
    }
  }

  /** An array that the driver encodes, by the class of its {@code holder}. */
  record Binary(String type, IntFunction<Object[]> holder, List<@Nullable Object> values)
      implements ArrayParameter {
    @Override
    public void add(@Nullable Object value) {
      values.add(value instanceof StringData ? value.toString() : value);
    }

    @Override
    public Object finish(Link link) throws SQLException {
      return link.connection().createArrayOf(type, values.toArray(holder));
    }
  }
}
