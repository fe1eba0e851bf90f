package io.weft.core.filter;

import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.jspecify.annotations.Nullable;

/** What can be asked of a value, or of a truth value that is null for unknown. */
@SuppressWarnings("ImmutableEnumChecker") // Flink's definitions are constants.
public enum Check {
  NOT(BuiltInFunctionDefinitions.NOT),
  IS_TRUE(BuiltInFunctionDefinitions.IS_TRUE),
  IS_FALSE(BuiltInFunctionDefinitions.IS_FALSE),
  IS_NOT_TRUE(BuiltInFunctionDefinitions.IS_NOT_TRUE),
  IS_NOT_FALSE(BuiltInFunctionDefinitions.IS_NOT_FALSE),
  IS_NULL(BuiltInFunctionDefinitions.IS_NULL),
  IS_NOT_NULL(BuiltInFunctionDefinitions.IS_NOT_NULL);

  public final BuiltInFunctionDefinition function;

  Check(BuiltInFunctionDefinition function) {
    this.function = function;
  }

  /** The test of this operand in standard SQL. */
  public String sql(String operand) {
    return this == NOT ? "NOT " + operand : operand + " " + name().replace('_', ' ');
  }

  @Nullable Boolean of(@Nullable Object value) {
    if (value == null && this == NOT) {
      return null;
    }
    return switch (this) {
      case IS_TRUE -> Boolean.TRUE.equals(value);
      case IS_FALSE, NOT -> Boolean.FALSE.equals(value);
      case IS_NOT_TRUE -> !Boolean.TRUE.equals(value);
      case IS_NOT_FALSE -> !Boolean.FALSE.equals(value);
      case IS_NULL -> value == null;
      case IS_NOT_NULL -> value != null;
    };
  }
}
