package io.weft.compare;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;
import org.apache.flink.util.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Compares the rows of one key. Its result has a description for each finding: a column's position,
 * or one of the constants here. Flink's generated code calls it, so it is public.
 */
public final class Pairing extends AggregateFunction<Map<Integer, String>, Row> {
  public static final int MISSING = -1;
  public static final int EXTRA = -2;
  public static final int REPEATED = -3;

  static final DataType FINDINGS = DataTypes.MAP(DataTypes.INT(), DataTypes.STRING());

  private static final long serialVersionUID = 1L;
  private static final int SHOWN_CHARACTERS = 200;

  // The accumulator has, for each side, a count and then a row.
  private static final int EXPECTED = 0;
  private static final int ACTUAL = 2;

  private final RowType type;
  private final List<String> key;

  public Pairing(RowType type, List<String> key) {
    this.type = type;
    this.key = key;
  }

  @Override
  public Row createAccumulator() {
    return Row.of(0L, null, 0L, null);
  }

  public void accumulate(Row pair, Boolean expected, Row row) {
    int side = expected ? EXPECTED : ACTUAL;
    pair.setField(side, pair.<Long>getFieldAs(side) + 1);
    pair.setField(side + 1, row);
  }

  @Override
  public Map<Integer, String> getValue(Row pair) {
    long expectedRows = pair.<Long>getFieldAs(EXPECTED);
    long actualRows = pair.<Long>getFieldAs(ACTUAL);
    Row expected = pair.getFieldAs(EXPECTED + 1);
    Row actual = pair.getFieldAs(ACTUAL + 1);
    if (expectedRows > 1 || actualRows > 1) {
      return Map.of(
          REPEATED,
          keyOf(expectedRows > 0 ? expected : actual)
              + ": "
              + expectedRows
              + " expected, "
              + actualRows
              + " actual");
    }
    if (expectedRows != actualRows) {
      return actualRows == 0 ? Map.of(MISSING, keyOf(expected)) : Map.of(EXTRA, keyOf(actual));
    }
    Map<Integer, String> findings = new HashMap<>();
    for (int i = 0; i < expected.getArity(); i++) {
      // A row compares arrays and maps by their contents.
      if (!Row.of(expected.getField(i)).equals(Row.of(actual.getField(i)))) {
        findings.put(
            i,
            keyOf(expected)
                + ": expected "
                + show(expected.getField(i))
                + ", actual "
                + show(actual.getField(i)));
      }
    }
    return Map.copyOf(findings);
  }

  private String keyOf(Row row) {
    return key.stream()
        .map(column -> column + "=" + show(row.getField(type.getFieldIndex(column))))
        .collect(Collectors.joining(", "));
  }

  private static String show(@Nullable Object value) {
    if (value == null) {
      return "NULL";
    }
    String text =
        value instanceof String ? "'" + value + "'" : StringUtils.arrayAwareToString(value);
    return text.length() > SHOWN_CHARACTERS ? text.substring(0, SHOWN_CHARACTERS) + "…" : text;
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    DataType row = TypeConversions.fromLogicalToDataType(type);
    return TypeInference.newBuilder()
        .inputTypeStrategy(InputTypeStrategies.explicitSequence(DataTypes.BOOLEAN(), row))
        .accumulatorTypeStrategy(
            TypeStrategies.explicit(
                DataTypes.ROW(DataTypes.BIGINT(), row, DataTypes.BIGINT(), row)))
        .outputTypeStrategy(TypeStrategies.explicit(FINDINGS))
        .build();
  }
}
