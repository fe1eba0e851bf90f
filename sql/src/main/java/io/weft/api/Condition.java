package io.weft.api;

import java.util.List;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.expressions.ResolvedExpression;

/**
 * A filter on a table.
 *
 * @param text as the user wrote it
 * @param parts a row passes if all of them are true
 */
record Condition(String text, List<ResolvedExpression> parts) {

  static ValidationException refuse(String text, String table) {
    return new ValidationException(
        String.format(
            "Cannot filter %s by \"%s\": the store cannot apply it exactly. Select its columns and"
                + " filter them in the job.",
            table, text));
  }
}
