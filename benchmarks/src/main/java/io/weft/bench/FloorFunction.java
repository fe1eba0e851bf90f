package io.weft.bench;

import java.io.IOException;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.table.functions.TableFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.DataTypeUtils;

/** A table function over a floor's answers. Public only because Flink's generated code calls it. */
public final class FloorFunction extends TableFunction<RowData> {
  private static final long serialVersionUID = 1;

  private final LookupFunction answers;
  private final RowType key;
  private final RowType result;

  FloorFunction(LookupFunction answers, RowType key, RowType result) {
    this.answers = answers;
    this.key = key;
    this.result = result;
  }

  @Override
  public void open(FunctionContext context) throws Exception {
    answers.open(context);
  }

  @SuppressWarnings("NullAway") // A floor does not look at the key.
  public void eval(Object key) throws IOException {
    for (RowData row : answers.lookup(null)) {
      collect(row);
    }
  }

  public void eval(Object key, Object line) throws IOException {
    eval(key);
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    DataType[] arguments =
        key.getChildren().stream().map(DataTypeUtils::toInternalDataType).toArray(DataType[]::new);
    return TypeInference.newBuilder()
        .inputTypeStrategy(InputTypeStrategies.explicitSequence(arguments))
        .outputTypeStrategy(TypeStrategies.explicit(DataTypeUtils.toInternalDataType(result)))
        .build();
  }
}
