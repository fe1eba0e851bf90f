package io.weft.api;

import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.AND;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_FALSE;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_TRUE;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.NOT;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.OR;

import java.util.List;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;

/**
 * A filter on a table.
 *
 * @param text as the user wrote it
 * @param parts a row passes if all of them are true
 */
record Condition(String text, List<ResolvedExpression> parts) {

  Condition {
    parts = parts.stream().map(Condition::spelledOut).toList();
  }

  static ValidationException refuse(String text, String table) {
    return new ValidationException(
        String.format(
            "Cannot filter %s by \"%s\": the store cannot apply it exactly. Select its columns and"
                + " filter after the join.",
            table, text));
  }

  /** The planner shortens {@code c = TRUE} to {@code c}, which stores do not take for a filter. */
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
            operands.stream().map(Condition::spelledOut).toList(), call.getOutputDataType());
      }
    }
    return filter;
  }
}
