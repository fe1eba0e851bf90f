package io.weft.core.filter;

import java.util.Optional;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;

/** How a column compares with a literal. */
@SuppressWarnings("ImmutableEnumChecker") // Flink's definitions are constants.
public enum Relation {
  EQUAL("=", BuiltInFunctionDefinitions.EQUALS),
  UNEQUAL("<>", BuiltInFunctionDefinitions.NOT_EQUALS),
  LESS("<", BuiltInFunctionDefinitions.LESS_THAN),
  AT_MOST("<=", BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL),
  GREATER(">", BuiltInFunctionDefinitions.GREATER_THAN),
  AT_LEAST(">=", BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL),
  /** With a pattern whose only wildcard is {@code %}. */
  LIKE("LIKE", BuiltInFunctionDefinitions.LIKE);

  public final String sql;
  public final BuiltInFunctionDefinition function;

  Relation(String sql, BuiltInFunctionDefinition function) {
    this.sql = sql;
    this.function = function;
  }

  public boolean orders() {
    return this != EQUAL && this != UNEQUAL && this != LIKE;
  }

  /** What says the same with the operands swapped. */
  Optional<Relation> swapped() {
    return switch (this) {
      case EQUAL, UNEQUAL -> Optional.of(this);
      case LESS -> Optional.of(GREATER);
      case AT_MOST -> Optional.of(AT_LEAST);
      case GREATER -> Optional.of(LESS);
      case AT_LEAST -> Optional.of(AT_MOST);
      case LIKE -> Optional.empty();
    };
  }

  /** Whether it holds between values that compare with this sign. */
  boolean holds(int sign) {
    return switch (this) {
      case EQUAL, LIKE -> sign == 0;
      case UNEQUAL -> sign != 0;
      case LESS -> sign < 0;
      case AT_MOST -> sign <= 0;
      case GREATER -> sign > 0;
      case AT_LEAST -> sign >= 0;
    };
  }
}
