package io.weft.core.group;

import io.weft.core.row.RowEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.DecimalDataUtils;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * Makes and folds the parts of one aggregating group. One per thread.
 *
 * <p>A part holds the group's columns, then its <em>counts</em>: that of its rows, and for each of
 * {@link WideTable#sums} that of the values that are not NULL. A retraction is a part whose sums
 * and counts are negative. The leaders follow the {@link MergeRule}.
 */
public final class Aggregation {

  /** The digits that a summed decimal may have. Ten billion such values still fit in 38. */
  public static final int MOST_DIGITS = 28;

  private final MergeRule rule;
  private final int leaders;
  private final int columns;

  /** The positions of the summed columns in a part. */
  private final int[] sums;

  private final RowData.FieldGetter[] inTable;
  private final RowData.FieldGetter[] inPart;

  /** For each position after the leaders. */
  private final List<BinaryOperator<Object>> functions = new ArrayList<>();

  private final GenericRowData part;
  private final RowEncoder encoder;

  public Aggregation(WideTable table, Group group) {
    RowType groupType = table.groupType(group);
    rule = new MergeRule(group, groupType);
    leaders = group.leaders().size();
    columns = group.columns().size();
    sums = table.sums(group).stream().mapToInt(groupType::getFieldIndex).toArray();
    List<LogicalType> types = new ArrayList<>(groupType.getChildren());
    types.addAll(Collections.nCopies(table.counts(group), new BigIntType()));
    int[] positions = table.positions(group.columns());
    inTable = new RowData.FieldGetter[columns];
    Arrays.setAll(inTable, i -> RowData.createFieldGetter(types.get(i), positions[i]));
    inPart = new RowData.FieldGetter[types.size()];
    Arrays.setAll(inPart, i -> RowData.createFieldGetter(types.get(i), i));
    for (String member : group.members()) {
      functions.add(function(Objects.requireNonNull(table.aggregates().get(member))));
    }
    functions.addAll(Collections.nCopies(table.counts(group), Aggregation::add));
    part = new GenericRowData(types.size());
    encoder =
        new RowEncoder(
            RowType.of(types.toArray(LogicalType[]::new)),
            IntStream.range(0, types.size()).boxed().toList());
  }

  /** The part that adds or retracts a row of the table, valid until the next call. */
  public BinaryRowData part(RowData row, boolean retracts) {
    long sign = retracts ? -1 : 1;
    for (int i = 0; i < columns; i++) {
      part.setField(i, inTable[i].getFieldOrNull(row));
    }
    part.setField(columns, sign);
    for (int i = 0; i < sums.length; i++) {
      Object value = part.getField(sums[i]);
      part.setField(columns + 1 + i, value == null ? 0L : sign);
      if (retracts && value != null) {
        part.setField(sums[i], negate(value));
      }
    }
    return encoder.encode(part);
  }

  /** The index in the group's columns of a summed value beyond {@link #MOST_DIGITS}, or -1. */
  public int tooLarge(RowData row) {
    for (int sum : sums) {
      if (inTable[sum].getFieldOrNull(row) instanceof DecimalData value
          && value.toBigDecimal().precision() > MOST_DIGITS) {
        return sum;
      }
    }
    return -1;
  }

  /** The part that stands for both, valid until the next call. */
  public BinaryRowData fold(RowData earlier, RowData later) {
    RowData leading = rule.replaces(later, earlier) ? later : earlier;
    for (int i = 0; i < leaders; i++) {
      part.setField(i, inPart[i].getFieldOrNull(leading));
    }
    for (int i = leaders; i < inPart.length; i++) {
      Object a = inPart[i].getFieldOrNull(earlier);
      Object b = inPart[i].getFieldOrNull(later);
      part.setField(i, a == null ? b : b == null ? a : functions.get(i - leaders).apply(a, b));
    }
    return encoder.encode(part);
  }

  @SuppressWarnings("unchecked") // Aggregate admits only types whose values are Comparable.
  private static BinaryOperator<Object> function(Aggregate aggregate) {
    if (aggregate == Aggregate.SUM) {
      return Aggregation::add;
    }
    Comparator<Object> order = (a, b) -> ((Comparable<Object>) a).compareTo(b);
    return aggregate.keepsGreater() ? BinaryOperator.maxBy(order) : BinaryOperator.minBy(order);
  }

  /** Integers wrap around, as in Flink's SUM, so only the total has to fit. */
  private static Object add(Object a, Object b) {
    return a instanceof DecimalData decimal
        ? DecimalDataUtils.add(decimal, (DecimalData) b, decimal.precision(), decimal.scale())
        : narrow(((Number) a).longValue() + ((Number) b).longValue(), a);
  }

  private static Object negate(Object value) {
    return value instanceof DecimalData decimal
        ? DecimalDataUtils.negate(decimal)
        : narrow(-((Number) value).longValue(), value);
  }

  private static Object narrow(long value, Object like) {
    return switch (like) {
      case Long _ -> value;
      case Integer _ -> (int) value;
      case Short _ -> (short) value;
      default -> (byte) value;
    };
  }
}
