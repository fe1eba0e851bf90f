package io.weft.paimon.read;

import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.AND;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_FALSE;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_TRUE;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.NOT;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.OR;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getScale;

import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.paimon.flink.PredicateConverter;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.Table;
import org.apache.paimon.types.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Picks the filters for which Paimon's answer is Flink's. Paimon casts a literal to its column's
 * type, so {@code price > 1.005} would lose a price of 1.01, and it orders NaN and -0.0 as {@code
 * Double.compare} does. Such filters stay with Flink.
 */
public final class ExactFilters {
  private ExactFilters() {}

  static Optional<Predicate> convert(RowType type, ResolvedExpression filter) {
    return Optional.of(spelledOut(filter))
        .filter(ExactFilters::isExact)
        .flatMap(exact -> PredicateConverter.convert(type, exact));
  }

  /** Whether Paimon would round one of the filter's literals, and so skip files that match. */
  public static boolean roundsALiteral(ResolvedExpression filter) {
    List<ResolvedExpression> operands = filter.getResolvedChildren();
    for (ResolvedExpression operand : operands) {
      LogicalType type = operand.getOutputDataType().getLogicalType();
      if (roundsALiteral(operand)
          || (!(operand instanceof ValueLiteralExpression)
              && type.isAnyOf(LogicalTypeRoot.DECIMAL, LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)
              && operands.stream()
                  .anyMatch(other ->
                      other instanceof ValueLiteralExpression literal && !fits(literal, type)))) {
        return true;
      }
    }
    return false;
  }

  /**
   * The planner shortens {@code c = TRUE} to {@code c}, which Paimon does not take for a filter.
   */
  private static ResolvedExpression spelledOut(ResolvedExpression filter) {
    if (filter instanceof FieldReferenceExpression) {
      return CallExpression.permanent(IS_TRUE, List.of(filter), DataTypes.BOOLEAN());
    }
    if (filter instanceof CallExpression call) {
      List<ResolvedExpression> operands = call.getResolvedChildren();
      if (call.getFunctionDefinition().equals(NOT)
          && operands.get(0) instanceof FieldReferenceExpression) {
        return CallExpression.permanent(IS_FALSE, operands, DataTypes.BOOLEAN());
      }
      if (List.of(AND, OR).contains(call.getFunctionDefinition())) {
        return call.replaceArgs(
            operands.stream().map(ExactFilters::spelledOut).toList(), call.getOutputDataType());
      }
    }
    return filter;
  }

  /**
   * The parts of a filter that test only the primary key, and so hold for all of a key's records.
   */
  public static @Nullable Predicate onKey(Predicate filter, Table table) {
    Set<String> values = new HashSet<>(table.rowType().getFieldNames());
    table.primaryKeys().forEach(values::remove);
    List<Predicate> parts =
        PredicateBuilder.excludePredicateWithFields(PredicateBuilder.splitAnd(filter), values);
    return parts.isEmpty() ? null : PredicateBuilder.and(parts);
  }

  private static boolean isExact(ResolvedExpression filter) {
    if (!(filter instanceof CallExpression call)) {
      return false;
    }
    List<ResolvedExpression> operands = call.getResolvedChildren();
    if (operands.stream().allMatch(CallExpression.class::isInstance)) {
      return operands.stream().allMatch(ExactFilters::isExact);
    }
    List<ResolvedExpression> columns =
        operands.stream().filter(FieldReferenceExpression.class::isInstance).toList();
    if (columns.size() != 1) {
      return false;
    }
    LogicalType type = columns.get(0).getOutputDataType().getLogicalType();
    boolean isLike = call.getFunctionDefinition().equals(BuiltInFunctionDefinitions.LIKE);
    return operands.stream()
        .allMatch(operand ->
            operand instanceof FieldReferenceExpression
                || (operand instanceof ValueLiteralExpression literal
                    && !literal.isNull()
                    && fits(literal, type)
                    && !(isLike && hasEscape(literal, operands.size()))));
  }

  private static boolean hasEscape(ValueLiteralExpression pattern, int operands) {
    return operands > 2 || pattern.getValueAs(String.class).orElse("\\").contains("\\");
  }

  /** Whether the literal is a value of the column's type, with nothing rounded away. */
  private static boolean fits(ValueLiteralExpression literal, LogicalType column) {
    LogicalType type = literal.getOutputDataType().getLogicalType();
    return switch (column.getTypeRoot()) {
      case BOOLEAN, DATE -> type.is(column.getTypeRoot());
      case CHAR, VARCHAR -> type.is(LogicalTypeFamily.CHARACTER_STRING);
      case TINYINT -> fitsBits(literal, Byte.SIZE);
      case SMALLINT -> fitsBits(literal, Short.SIZE);
      case INTEGER -> fitsBits(literal, Integer.SIZE);
      case BIGINT -> fitsBits(literal, Long.SIZE);
      case DECIMAL ->
          number(literal)
              .map(BigDecimal::stripTrailingZeros)
              .filter(number -> number.scale() <= getScale(column))
              .filter(
                  number -> number.setScale(getScale(column)).precision() <= getPrecision(column))
              .isPresent();
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          type.is(column.getTypeRoot())
              && literal
                  .getValueAs(LocalDateTime.class)
                  .filter(time ->
                      time.get(ChronoField.NANO_OF_SECOND) % Math.pow(10, 9 - getPrecision(column))
                          == 0)
                  .isPresent();
      default -> false;
    };
  }

  private static boolean fitsBits(ValueLiteralExpression literal, int bits) {
    return literal.getOutputDataType().getLogicalType().is(LogicalTypeFamily.INTEGER_NUMERIC)
        && number(literal).filter(number -> number.toBigInteger().bitLength() < bits).isPresent();
  }

  private static Optional<BigDecimal> number(ValueLiteralExpression literal) {
    return literal.getOutputDataType().getLogicalType().is(LogicalTypeFamily.EXACT_NUMERIC)
        ? literal.getValueAs(Number.class).map(number -> new BigDecimal(number.toString()))
        : Optional.empty();
  }
}
