package io.weft.api;

import static org.apache.flink.table.api.Expressions.$;
import static org.apache.flink.table.api.Expressions.call;
import static org.apache.flink.table.api.Expressions.lit;

import io.weft.compare.Pairing;
import io.weft.compare.Summary;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Expressions;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.internal.TableImpl;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeMerging;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;

/**
 * Compares two tables or queries by key, as one Flink batch job.
 *
 * <pre>{@code
 * Differences found = Comparison.of(tables.from("old_join"), tables.from("order_wide")).by("order_id").run();
 * }</pre>
 *
 * <p>Columns go by name, and where their types differ, both are cast to a common one. NULL equals
 * NULL, and NaN equals NaN. Instances are immutable.
 */
public final class Comparison {
  private final Table expected;
  private final Table actual;
  private final List<String> key;
  private final int samples;

  private Comparison(Table expected, Table actual, List<String> key, int samples) {
    this.expected = expected;
    this.actual = actual;
    this.key = key;
    this.samples = samples;
  }

  /** Two tables of one environment in batch mode, by the primary key of either. */
  public static Comparison of(Table expected, Table actual) {
    List<String> key =
        expected
            .getResolvedSchema()
            .getPrimaryKey()
            .or(actual.getResolvedSchema()::getPrimaryKey)
            .map(UniqueConstraint::getColumns)
            .orElse(List.of());
    return new Comparison(expected, actual, key, 5);
  }

  /** Pairs rows by these columns. */
  public Comparison by(String... columns) {
    return new Comparison(expected, actual, List.of(columns), samples);
  }

  /** How many samples to keep of each kind of difference; 5 by default. */
  public Comparison samples(int count) {
    if (count < 0 || count > 1000) {
      throw new ValidationException("Cannot keep " + count + " samples. Ask for 0 to 1000.");
    }
    return new Comparison(expected, actual, key, count);
  }

  /** Runs the job and waits for it. */
  public Differences run() {
    RowType type = commonType();
    List<String> names = type.getFieldNames();
    Expression[] keys =
        key.stream().map(column -> $("c" + names.indexOf(column))).toArray(Expression[]::new);
    Table findings =
        tagged(expected, true, type)
            .unionAll(tagged(actual, false, type))
            .groupBy(keys)
            .select(call(new Pairing(type, key), $("expected"), $("whole")).as("findings"))
            .select(call(new Summary(samples), $("findings")));
    Row summary = CollectionUtil.iteratorToList(findings.execute().collect()).get(0);
    Summary.Totals totals = summary.getFieldAs(0);
    IntFunction<Differences.Found> found =
        kind ->
            new Differences.Found(
                totals.counts.getOrDefault(kind, 0L),
                List.copyOf(totals.samples.getOrDefault(kind, List.of())));
    Map<String, Differences.Found> columns = new LinkedHashMap<>();
    IntStream.range(0, names.size())
        .filter(totals.counts::containsKey)
        .forEach(at -> columns.put(names.get(at), found.apply(at)));
    return new Differences(
        totals.keys,
        found.apply(Pairing.MISSING),
        found.apply(Pairing.EXTRA),
        found.apply(Pairing.REPEATED),
        Collections.unmodifiableMap(columns));
  }

  /**
   * Its side, its row as a whole, and the key's columns. They are named by position, so that no
   * name can clash.
   */
  private Table tagged(Table table, boolean isExpected, RowType type) {
    List<Expression> values =
        type.getFields().stream()
            .<Expression>map(field -> $(field.getName()).cast(DataTypes.of(field.getType())))
            .toList();
    List<Expression> columns = new ArrayList<>();
    columns.add(lit(isExpected).as("expected"));
    columns.add(
        Expressions.row(values.get(0), values.subList(1, values.size()).toArray())
            .cast(DataTypes.of(type))
            .as("whole"));
    key.stream()
        .map(type::getFieldIndex)
        .forEach(at ->
            columns.add(
                Expressions.$(type.getFieldNames().get(at))
                    .cast(DataTypes.of(type.getTypeAt(at)))
                    .as("c" + at)));
    return table.select(columns.toArray(Expression[]::new));
  }

  private RowType commonType() {
    if (((TableImpl) expected).getTableEnvironment().getConfig().get(ExecutionOptions.RUNTIME_MODE)
        != RuntimeExecutionMode.BATCH) {
      throw new ValidationException(
          "Cannot compare in streaming mode. Use a table environment in batch mode.");
    }
    RowType left = (RowType) expected.getResolvedSchema().toSourceRowDataType().getLogicalType();
    RowType right = (RowType) actual.getResolvedSchema().toSourceRowDataType().getLogicalType();
    if (!Set.copyOf(left.getFieldNames()).equals(Set.copyOf(right.getFieldNames()))) {
      throw new ValidationException(
          String.format(
              "Cannot compare the columns %s with %s. Select the same names on both sides.",
              left.getFieldNames(), right.getFieldNames()));
    }
    if (key.isEmpty()
        || !left.getFieldNames().containsAll(key)
        || Set.copyOf(key).size() < key.size()) {
      throw new ValidationException(
          String.format(
              "Cannot compare by the key %s. Name some of %s, each once.",
              key, left.getFieldNames()));
    }
    return new RowType(
        left.getFields().stream()
            .map(field ->
                new RowType.RowField(
                    field.getName(),
                    common(field, right.getTypeAt(right.getFieldIndex(field.getName())))))
            .toList());
  }

  /** Never CHAR or BINARY, since a cast to those pads. */
  private static LogicalType common(RowType.RowField field, LogicalType other) {
    LogicalType one = field.getType();
    if (one.is(LogicalTypeFamily.CHARACTER_STRING)
        && other.is(LogicalTypeFamily.CHARACTER_STRING)) {
      return VarCharType.STRING_TYPE;
    }
    if (one.is(LogicalTypeFamily.BINARY_STRING) && other.is(LogicalTypeFamily.BINARY_STRING)) {
      return new VarBinaryType(VarBinaryType.MAX_LENGTH);
    }
    return LogicalTypeMerging.findCommonType(List.of(one, other))
        .orElseThrow(() ->
            new ValidationException(
                String.format(
                    "Cannot compare column `%s`, which is %s on one side and %s on the other. Cast one.",
                    field.getName(), one.asSummaryString(), other.asSummaryString())))
        .copy(true);
  }
}
