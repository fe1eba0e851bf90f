package io.weft.foreign;

import io.weft.core.filter.Check;
import io.weft.core.filter.Relation;
import io.weft.core.filter.RowFilter;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;

/**
 * The filters that any store can be told. A store compares in its own way, so it may be told only
 * what makes it return too many rows, never too few: under a collation that ignores case, {@code
 * name = 'a'} does, and {@code name <> 'a'} does not. It may also hold more digits of a number or a
 * time than the table declares.
 */
final class SafeFilters {
  private SafeFilters() {}

  static List<ResolvedExpression> of(List<RowFilter> filters, RowType table) {
    return filters.stream().flatMap(filter -> weaken(filter, table).stream()).toList();
  }

  /** A condition that follows from the filter, if there is a safe one. */
  private static Optional<ResolvedExpression> weaken(RowFilter filter, RowType table) {
    if (filter instanceof RowFilter.Junction junction) {
      List<ResolvedExpression> parts = of(junction.parts(), table);
      if (junction.any() && parts.size() < junction.parts().size()) {
        return Optional.empty();
      }
      var function =
          junction.any() ? BuiltInFunctionDefinitions.OR : BuiltInFunctionDefinitions.AND;
      // Some connectors read only two operands.
      return parts.stream().reduce((left, right) -> call(function, left, right));
    }
    if (filter instanceof RowFilter.Truth truth
        && truth.check() == Check.IS_NOT_NULL
        && truth.operand() instanceof RowFilter.Value value) {
      return column(value, table).map(column -> call(Check.IS_NOT_NULL.function, column));
    }
    if (filter instanceof RowFilter.Comparison comparison) {
      return column(comparison, table)
          .flatMap(column ->
              literal(comparison, column.getOutputDataType())
                  .map(literal -> call(comparison.relation().function, column, literal)));
    }
    return Optional.empty();
  }

  private static Optional<FieldReferenceExpression> column(RowFilter.OnColumn leaf, RowType table) {
    int at = table.getFieldIndex(leaf.column());
    return at < 0
        ? Optional.empty()
        : Optional.of(
            new FieldReferenceExpression(leaf.column(), DataTypes.of(table.getTypeAt(at)), 0, at));
  }

  private static Optional<ValueLiteralExpression> literal(
      RowFilter.Comparison comparison, DataType column) {
    Object value = comparison.literal();
    boolean safe =
        switch (column.getLogicalType().getTypeRoot()) {
          case CHAR, VARCHAR -> comparison.relation() == Relation.EQUAL;
          case TINYINT, SMALLINT, INTEGER, BIGINT -> !(value instanceof BigDecimal);
          case DATE -> true;
          default -> false;
        };
    return safe ? Optional.of(new ValueLiteralExpression(value)) : Optional.empty();
  }

  private static ResolvedExpression call(
      BuiltInFunctionDefinition function, ResolvedExpression... operands) {
    return CallExpression.permanent(function, List.of(operands), DataTypes.BOOLEAN());
  }
}
