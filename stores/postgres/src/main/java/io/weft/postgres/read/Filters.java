package io.weft.postgres.read;

import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.AND;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.EQUALS;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.GREATER_THAN;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_FALSE;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_NOT_FALSE;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_NOT_NULL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_NOT_TRUE;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_NULL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_TRUE;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.LESS_THAN;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.LIKE;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.NOT;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.NOT_EQUALS;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.OR;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * Translates the filters for which the server can give Flink's answer. Floating-point columns are
 * not among them: the server takes NaN for equal to itself and above every number.
 */
final class Filters {
  private static final Map<FunctionDefinition, String> JUNCTIONS = Map.of(AND, "AND", OR, "OR");

  private static final Map<FunctionDefinition, Filter.Test> TESTS =
      Map.of(
          NOT, Filter.Test.NOT,
          IS_TRUE, Filter.Test.IS_TRUE,
          IS_FALSE, Filter.Test.IS_FALSE,
          IS_NOT_TRUE, Filter.Test.IS_NOT_TRUE,
          IS_NOT_FALSE, Filter.Test.IS_NOT_FALSE,
          IS_NULL, Filter.Test.IS_NULL,
          IS_NOT_NULL, Filter.Test.IS_NOT_NULL);

  /** Each operator, and the one that says the same with the operands swapped. */
  private static final Map<FunctionDefinition, List<String>> COMPARISONS =
      Map.of(
          EQUALS, List.of("=", "="),
          NOT_EQUALS, List.of("<>", "<>"),
          LESS_THAN, List.of("<", ">"),
          LESS_THAN_OR_EQUAL, List.of("<=", ">="),
          GREATER_THAN, List.of(">", "<"),
          GREATER_THAN_OR_EQUAL, List.of(">=", "<="),
          LIKE, List.of("LIKE"));

  private Filters() {}

  static Optional<Filter> convert(ResolvedExpression filter) {
    if (filter instanceof FieldReferenceExpression column) {
      return Optional.of(new Filter.Value(column.getName()));
    }
    if (!(filter instanceof CallExpression call)) {
      return Optional.empty();
    }
    List<ResolvedExpression> operands = call.getResolvedChildren();
    String junction = JUNCTIONS.get(call.getFunctionDefinition());
    if (junction != null) {
      List<Filter> parts = operands.stream().flatMap(operand -> convert(operand).stream()).toList();
      return parts.size() == operands.size()
          ? Optional.of(new Filter.Junction(junction, parts))
          : Optional.empty();
    }
    Filter.Test test = TESTS.get(call.getFunctionDefinition());
    if (test != null) {
      return convert(operands.get(0)).map(operand -> new Filter.Truth(test, operand));
    }
    List<String> operators = COMPARISONS.getOrDefault(call.getFunctionDefinition(), List.of());
    for (int side = 0; side < operators.size() && operands.size() == 2; side++) {
      if (operands.get(side) instanceof FieldReferenceExpression column
          && operands.get(1 - side) instanceof ValueLiteralExpression literal) {
        return compare(column, operators.get(side), literal);
      }
    }
    return Optional.empty();
  }

  private static Optional<Filter> compare(
      FieldReferenceExpression column, String operator, ValueLiteralExpression literal) {
    LogicalType type = column.getOutputDataType().getLogicalType();
    LogicalType given = literal.getOutputDataType().getLogicalType();
    BiFunction<Optional<?>, String, Optional<Filter>> with =
        (value, cast) ->
            value.map(v -> new Filter.Comparison(column.getName(), operator, v.toString(), cast));
    if (type.is(LogicalTypeFamily.CHARACTER_STRING)
        && given.is(LogicalTypeFamily.CHARACTER_STRING)) {
      // The server has no NUL in text. In a pattern, the two disagree on escapes and on what one
      // character is.
      String barred = operator.equals("LIKE") ? "\0\\_" : "\0";
      return with.apply(
          literal
              .getValueAs(String.class)
              .filter(text -> text.chars().allMatch(c -> barred.indexOf(c) < 0)),
          "text");
    }
    if (type.is(LogicalTypeFamily.EXACT_NUMERIC) && given.is(LogicalTypeFamily.EXACT_NUMERIC)) {
      return with.apply(
          literal.getValueAs(Number.class),
          given.is(LogicalTypeFamily.INTEGER_NUMERIC) ? "int8" : "numeric");
    }
    if (!given.is(type.getTypeRoot())) {
      return Optional.empty();
    }
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> with.apply(literal.getValueAs(Boolean.class), "bool");
      case DATE ->
          with.apply(literal.getValueAs(LocalDate.class).filter(Filters::hasPlainYear), "date");
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          with.apply(
              literal
                  .getValueAs(LocalDateTime.class)
                  .filter(
                      time ->
                          hasPlainYear(time.toLocalDate())
                              && time.get(ChronoField.NANO_OF_SECOND) % 1000 == 0),
              "timestamp");
      default -> Optional.empty();
    };
  }

  /** Whether the server reads the date as ISO 8601 writes it. */
  private static boolean hasPlainYear(LocalDate date) {
    return date.getYear() >= 1 && date.getYear() <= 9999;
  }
}
