package io.weft.lookup.stream;

import static org.apache.flink.table.types.utils.DataTypeUtils.toInternalDataType;

import io.weft.lookup.FlinkInternals;
import io.weft.lookup.Lookup;
import io.weft.lookup.LookupSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.functions.TableFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.ArgumentCount;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.ConstantArgumentCount;
import org.apache.flink.table.types.inference.InputTypeStrategy;
import org.apache.flink.table.types.inference.Signature;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A lookup as a table function. It emits the cache's own rows: Flink puts them behind a joined row
 * that has its own row kind, and so never writes to them.
 */
public final class LateralLookup extends TableFunction<RowData> {
  private static final long serialVersionUID = 1L;

  private final LookupSpec spec;
  private final KeyColumn[] keys;
  private final RowType result;
  private transient Lookup lookup;
  private transient GenericRowData probe;
  private transient @Nullable ProjectedRowData withoutKeys;

  /** The result's columns lead the lookup's. Any after them are keys that were not selected. */
  public LateralLookup(LookupSpec spec, List<KeyColumn> keys, RowType result) {
    if (spec.waiting() != null) {
      throw new ValidationException(
          "Cannot use 'weft.wait-for-match' on "
              + spec.cache().feed().name()
              + " in a table function, which answers at once. Use a lookup join.");
    }
    this.spec = spec;
    this.keys = keys.toArray(KeyColumn[]::new);
    this.result = result;
  }

  @Override
  public void open(FunctionContext context) throws IOException {
    probe = new GenericRowData(keys.length);
    int columns = result.getFieldCount();
    if (columns < spec.cache().layout().shape().selected()) {
      withoutKeys = ProjectedRowData.from(IntStream.range(0, columns).toArray());
    }
    lookup = Lookup.open(spec, FlinkInternals.runtimeOf(context));
  }

  /** Saves the array where the key is one column. */
  public void eval(@Nullable Object key) throws IOException {
    probe.setField(0, keys[0].valueOf(key));
    emit();
  }

  public void eval(@Nullable Object... key) throws IOException {
    for (int i = 0; i < keys.length; i++) {
      probe.setField(i, keys[i].valueOf(key[i]));
    }
    emit();
  }

  private void emit() throws IOException {
    List<RowData> rows = lookup.find(probe);
    for (int i = 0; i < rows.size(); i++) {
      collect(withoutKeys == null ? rows.get(i) : withoutKeys.replaceRow(rows.get(i)));
    }
  }

  @Override
  public void close() {
    if (lookup != null) {
      lookup.close();
    }
  }

  /** The table changes. */
  @Override
  public boolean isDeterministic() {
    return false;
  }

  /** All columns are nullable, as the Table API's outer join does not make them so. */
  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    RowType nullable =
        RowType.of(
            result.getChildren().stream().map(type -> type.copy(true)).toArray(LogicalType[]::new),
            result.getFieldNames().toArray(String[]::new));
    return TypeInference.newBuilder()
        .inputTypeStrategy(new Arguments(List.of(keys)))
        .outputTypeStrategy(TypeStrategies.explicit(toInternalDataType(nullable)))
        .build();
  }

  /** Takes each argument as it is, so that Flink casts none. */
  private record Arguments(List<KeyColumn> keys) implements InputTypeStrategy {
    @Override
    public ArgumentCount getArgumentCount() {
      return ConstantArgumentCount.of(keys.size());
    }

    @Override
    public Optional<List<DataType>> inferInputTypes(CallContext call, boolean throwOnFailure) {
      List<DataType> types = new ArrayList<>();
      for (DataType argument : call.getArgumentDataTypes()) {
        KeyColumn key = keys.get(types.size());
        LogicalType type = argument.getLogicalType();
        if (type.is(LogicalTypeRoot.NULL)) {
          type = key.type();
        } else if (!key.accepts(type)) {
          if (throwOnFailure) {
            throw key.refuse(type.copy(true).asSummaryString());
          }
          return Optional.empty();
        }
        types.add(toInternalDataType(type.copy(true)));
      }
      return Optional.of(types);
    }

    @Override
    public List<Signature> getExpectedSignatures(FunctionDefinition definition) {
      return List.of(
          Signature.of(
              keys.stream()
                  .map(key -> Signature.Argument.of(key.name(), key.type().copy(true)))
                  .toList()));
    }
  }
}
