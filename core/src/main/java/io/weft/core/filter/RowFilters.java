package io.weft.core.filter;

import java.io.Serializable;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * Reads the planner's filters. Comparisons of floating-point columns are left out, as stores
 * disagree on NaN.
 */
public final class RowFilters {
  private RowFilters() {}

  /** The whole of a filter, or nothing. */
  public static Optional<RowFilter> of(ResolvedExpression filter) {
    if (filter instanceof FieldReferenceExpression column) {
      return Optional.of(new RowFilter.Value(column.getName()));
    }
    if (!(filter instanceof CallExpression call)) {
      return Optional.empty();
    }
    FunctionDefinition function = call.getFunctionDefinition();
    List<ResolvedExpression> operands = call.getResolvedChildren();
    boolean any = function.equals(BuiltInFunctionDefinitions.OR);
    if (any || function.equals(BuiltInFunctionDefinitions.AND)) {
      List<RowFilter> parts = operands.stream().flatMap(operand -> of(operand).stream()).toList();
      return parts.size() == operands.size()
          ? Optional.of(new RowFilter.Junction(any, parts))
          : Optional.empty();
    }
    for (Check check : Check.values()) {
      if (check.function.equals(function)) {
        return of(operands.get(0)).map(operand -> new RowFilter.Truth(check, operand));
      }
    }
    for (Relation relation : Relation.values()) {
      if (relation.function.equals(function) && operands.size() == 2) {
        return compare(operands.get(0), relation, operands.get(1))
            .or(() ->
                relation.swapped().flatMap(r -> compare(operands.get(1), r, operands.get(0))));
      }
    }
    return Optional.empty();
  }

  private static Optional<RowFilter> compare(
      ResolvedExpression left, Relation relation, ResolvedExpression right) {
    return left instanceof FieldReferenceExpression column
            && right instanceof ValueLiteralExpression literal
        ? valueOf(literal, column.getOutputDataType().getLogicalType(), relation)
            .map(value -> new RowFilter.Comparison(column.getName(), relation, value))
        : Optional.empty();
  }

  private static Optional<? extends Serializable> valueOf(
      ValueLiteralExpression literal, LogicalType type, Relation relation) {
    LogicalType given = literal.getOutputDataType().getLogicalType();
    if (type.is(LogicalTypeFamily.CHARACTER_STRING)
        && given.is(LogicalTypeFamily.CHARACTER_STRING)) {
      // In a pattern, engines disagree on escapes and on what one character is.
      return literal
          .getValueAs(String.class)
          .filter(
              text -> relation != Relation.LIKE || !(text.contains("\\") || text.contains("_")));
    }
    if (type.is(LogicalTypeFamily.EXACT_NUMERIC) && given.is(LogicalTypeFamily.EXACT_NUMERIC)) {
      return literal.getValueAs(Number.class);
    }
    if (!given.is(type.getTypeRoot())) {
      return Optional.empty();
    }
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> literal.getValueAs(Boolean.class);
      case DATE -> literal.getValueAs(LocalDate.class);
      case TIMESTAMP_WITHOUT_TIME_ZONE -> literal.getValueAs(LocalDateTime.class);
      default -> Optional.empty();
    };
  }
}
