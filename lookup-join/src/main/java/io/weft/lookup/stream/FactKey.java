package io.weft.lookup.stream;

import static org.apache.flink.table.types.utils.TypeConversions.fromLogicalToDataType;

import java.io.Serializable;
import java.math.BigDecimal;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.data.conversion.IdentityConverter;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.jspecify.annotations.Nullable;

/** A fact's value for one key column. */
public final class FactKey<F> implements Serializable {
  private static final long serialVersionUID = 1L;

  private final KeyColumn column;
  private final KeySelector<F, ?> selector;
  private final DataStructureConverter<Object, Object> converter;

  /** Refuses a selector whose keys, of this class, cannot be compared with the column. */
  public FactKey(KeyColumn column, KeySelector<F, ?> selector, Class<?> keyClass) {
    this.column = column;
    this.selector = selector;
    DataType type =
        column.type().supportsInputConversion(keyClass)
            ? fromLogicalToDataType(column.type()).bridgedTo(keyClass)
            : TypeConversions.fromClassToDataType(keyClass)
                .filter(other -> column.accepts(other.getLogicalType()))
                .orElseThrow(() -> column.refuse(keyClass.getSimpleName()));
    // Flink's converter would round a decimal.
    this.converter =
        keyClass == BigDecimal.class
            ? new IdentityConverter<>()
            : DataStructureConverters.getConverter(type);
  }

  public KeyColumn column() {
    return column;
  }

  void open(ClassLoader loader) {
    converter.open(loader);
  }

  @Nullable Object of(F fact) throws Exception {
    return column.valueOf(converter.toInternalOrNull(selector.getKey(fact)));
  }
}
