package io.weft.core.filter;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/** A condition on a table's columns, with the answer that Flink would give. */
public sealed interface RowFilter extends Serializable {
  /** The columns and comparisons that it is made of. */
  Stream<OnColumn> leaves();

  /** A condition that reads one column. */
  sealed interface OnColumn extends RowFilter {
    String column();

    @Override
    default Stream<OnColumn> leaves() {
      return Stream.of(this);
    }
  }

  /** OR if {@code any}, else AND. */
  record Junction(boolean any, List<RowFilter> parts) implements RowFilter {
    @Override
    public Stream<OnColumn> leaves() {
      return parts.stream().flatMap(RowFilter::leaves);
    }
  }

  /** A test of a column's value, or of another condition's truth value. */
  record Truth(Check check, RowFilter operand) implements RowFilter {
    @Override
    public Stream<OnColumn> leaves() {
      return operand.leaves();
    }
  }

  /** A column itself: a boolean, or the operand of a test for NULL. */
  record Value(String column) implements OnColumn {}

  /**
   * A column against a literal.
   *
   * @param literal a String, a whole Number, a BigDecimal, a Boolean, a LocalDate or a
   *     LocalDateTime
   */
  record Comparison(String column, Relation relation, Serializable literal) implements OnColumn {}
}
