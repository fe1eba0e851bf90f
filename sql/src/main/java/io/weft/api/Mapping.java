package io.weft.api;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * How a stream's records fill a wide table's key and some of its groups. Instances are immutable.
 *
 * <pre>{@code
 * Mapping.<Order>column("order_id", Order::id).and("status", Order::status).and("order_ver", Order::version)
 * }</pre>
 *
 * @param <T> the records
 */
public final class Mapping<T> {
  final Map<String, KeySelector<T, ?>> columns;
  final @Nullable KeySelector<T, RowKind> kind;

  private Mapping(Map<String, KeySelector<T, ?>> columns, @Nullable KeySelector<T, RowKind> kind) {
    this.columns = columns;
    this.kind = kind;
  }

  /**
   * Starts with one column, whose value is of a class that Flink's Table API takes for its type.
   */
  public static <T> Mapping<T> column(String name, KeySelector<T, ?> value) {
    return new Mapping<T>(Map.of(), null).and(name, value);
  }

  /** Adds a column. */
  public Mapping<T> and(String name, KeySelector<T, ?> value) {
    Map<String, KeySelector<T, ?>> all = new LinkedHashMap<>(columns);
    if (all.put(name, value) != null) {
      throw new ValidationException("Cannot map column '" + name + "' twice. Name it once.");
    }
    return new Mapping<>(all, kind);
  }

  /**
   * Says which change each record is. Without it, every record is an insert, which sets its groups.
   */
  public Mapping<T> kind(KeySelector<T, RowKind> kind) {
    return new Mapping<>(columns, kind);
  }
}
