package io.weft.api;

import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.table.utils.DateTimeUtils;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Turns records into a table's rows by a {@link Mapping}. */
final class ToRows<T> extends RichMapFunction<T, RowData> {
  private static final long serialVersionUID = 1L;

  private final String table;
  private final int arity;
  private final List<Target<T>> targets = new ArrayList<>();
  private final @Nullable KeySelector<T, RowKind> kind;

  /** One column. Its converters go by the values' classes, as a lambda does not tell its own. */
  private record Target<T>(
      int position,
      RowType.RowField field,
      KeySelector<T, ?> value,
      Map<Class<?>, DataStructureConverter<Object, Object>> converters)
      implements Serializable {}

  ToRows(String table, RowType type, Mapping<T> mapping, StreamExecutionEnvironment env) {
    this.table = table;
    this.arity = type.getFieldCount();
    this.kind = mapping.kind == null ? null : env.clean(mapping.kind);
    mapping.columns.forEach((name, value) -> {
      int position = type.getFieldIndex(name);
      targets.add(
          new Target<>(
              position, type.getFields().get(position), env.clean(value), new HashMap<>()));
    });
  }

  @Override
  public RowData map(T record) throws Exception {
    GenericRowData row =
        new GenericRowData(kind == null ? RowKind.INSERT : kind.getKey(record), arity);
    for (Target<T> target : targets) {
      Object value = target.value.getKey(record);
      if (value != null) {
        row.setField(target.position, convert(value, target));
      } else if (!target.field.getType().isNullable()) {
        throw unfit("null", target);
      }
    }
    return row;
  }

  private Object convert(Object value, Target<T> target) {
    Object internal =
        target
            .converters
            .computeIfAbsent(value.getClass(), type -> converter(type, target))
            .toInternal(value);
    LogicalType type = target.field.getType();
    if (internal == null
        || (value instanceof BigDecimal exact
            && ((DecimalData) internal).toBigDecimal().compareTo(exact) != 0)) {
      throw unfit(value.toString(), target);
    }
    // A clock's reading has more digits than most columns. They are cut off, as Flink's CAST does.
    return internal instanceof TimestampData time
        ? DateTimeUtils.truncate(time, getPrecision(type))
        : internal;
  }

  private DataStructureConverter<Object, Object> converter(Class<?> given, Target<T> target) {
    LogicalType type = target.field.getType();
    Class<?> bridge =
        Stream.of(Map.class, List.class)
            .filter(general -> general.isAssignableFrom(given))
            .<Class<?>>map(general -> general)
            .findAny()
            .orElse(given);
    if (!type.supportsInputConversion(bridge)) {
      throw unfit("a " + given.getName(), target);
    }
    var converter =
        DataStructureConverters.getConverter(
            TypeConversions.fromLogicalToDataType(type).bridgedTo(bridge));
    converter.open(getRuntimeContext().getUserCodeClassLoader());
    return converter;
  }

  private IllegalArgumentException unfit(String value, Target<T> target) {
    LogicalType type = target.field.getType();
    return new IllegalArgumentException(
        String.format(
            "Cannot write %s to column `%s` of %s, which is %s. Give a %s that fits it.",
            value,
            target.field.getName(),
            table,
            type.asSummaryString(),
            type.getDefaultConversion().getSimpleName()));
  }
}
