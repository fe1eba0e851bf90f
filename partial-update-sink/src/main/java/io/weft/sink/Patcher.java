package io.weft.sink;

import io.weft.core.group.Aggregation;
import io.weft.core.group.Group;
import io.weft.core.group.MergeRule;
import io.weft.core.group.WideTable;
import io.weft.core.port.Patch;
import io.weft.core.port.PatchReader;
import io.weft.core.row.RowEncoder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Turns one insert's rows into patches, and refuses rows that cannot be ordered. */
final class Patcher {

  private final WideTable table;
  private final RowEncoder key;
  private final GroupPlan[] plans;
  private final MergeRule[] rules;
  private final boolean[] aggregates;
  private final Patch.Builder builder = new Patch.Builder();
  private final PatchReader before;
  private final PatchReader after;

  /** What it takes to write one group, worked out once. */
  private final class GroupPlan {
    final Group group;
    final int index;
    final int[] leaders;
    final int[] columns;
    final RowEncoder values;
    final RowEncoder sequence;
    final @Nullable Aggregation aggregation;

    /** Why the group takes no retraction, if it does not. */
    final @Nullable String insertOnly;

    GroupPlan(Group group) {
      this.group = group;
      index = table.groups().indexOf(group);
      leaders = table.positions(group.leaders());
      columns = table.positions(group.columns());
      values = encoder(group.columns());
      sequence = encoder(group.sequence());
      aggregation = table.aggregates(group) ? new Aggregation(table, group) : null;
      insertOnly = Insert.whyInsertOnly(table, group).orElse(null);
    }
  }

  Patcher(Insert insert) {
    table = insert.table();
    key = encoder(table.key());
    plans = insert.groups().stream().map(GroupPlan::new).toArray(GroupPlan[]::new);
    rules = table.mergeRules();
    aggregates = new boolean[rules.length];
    Arrays.stream(plans).forEach(plan -> aggregates[plan.index] = plan.aggregation != null);
    before = new PatchReader(table);
    after = new PatchReader(table);
  }

  /** The patch for {@code row}. It has no parts if the row writes no group. */
  Patch patch(RowData row) {
    RowKind kind = row.getRowKind();
    boolean retracts = kind == RowKind.UPDATE_BEFORE || kind == RowKind.DELETE;
    boolean named = false;
    builder.key(key.encode(row));
    for (GroupPlan plan : plans) {
      if (writes(plan, row, retracts)) {
        named = true;
        if (plan.aggregation != null) {
          checkAggregates(plan, plan.aggregation, row, retracts);
          builder.set(plan.index, plan.aggregation.part(row, retracts));
        } else if (retracts) {
          builder.delete(plan.index, plan.sequence.encode(row));
        } else {
          builder.set(plan.index, plan.values.encode(row));
        }
      }
    }
    if (retracts && !named) {
      throw failure(
          row,
          "a retraction names no group, as all of "
              + Arrays.stream(plans).map(p -> "`" + p.group.name() + "`").toList()
              + " are NULL",
          "Give the insert a column list, or the retraction its version");
    }
    return builder.build();
  }

  private void checkAggregates(
      GroupPlan plan, Aggregation aggregation, RowData row, boolean retracts) {
    if (retracts && plan.insertOnly != null) {
      throw failure(row, "the row is a retraction, but " + plan.insertOnly, Insert.GROUP_BY);
    }
    int column = aggregation.tooLarge(row);
    if (column >= 0) {
      throw failure(
          row,
          "the value of `%s` has more than %d digits, so its sum could overflow unnoticed"
              .formatted(plan.group.columns().get(column), Aggregation.MOST_DIGITS),
          "Give the column a smaller scale");
    }
  }

  private boolean writes(GroupPlan plan, RowData row, boolean retracts) {
    if (plan.group.order() == Group.Order.REMOVAL) {
      return row.getRowKind() == RowKind.DELETE;
    }
    boolean sole = plans.length == 1;
    boolean arrival = plan.group.order() == Group.Order.ARRIVAL;
    for (int leader : plan.leaders) {
      if (!row.isNullAt(leader) || (sole && arrival && retracts && plan.aggregation == null)) {
        continue;
      }
      if (!sole && allNull(row, plan.columns)) {
        return false;
      }
      String column = "`" + table.type().getFieldNames().get(leader) + "`";
      if (arrival) {
        throw failure(
            row,
            "column " + column + " is NULL, but marks its arrival group as present",
            "Give it a value in every row; a literal TRUE will do");
      }
      throw failure(
          row,
          retracts
              ? "a retraction lacks its version, as sequence column " + column + " is NULL"
              : "sequence column " + column + " is NULL",
          "Give every change a sequence, or use an arrival group");
    }
    return true;
  }

  private static boolean allNull(RowData row, int[] columns) {
    for (int column : columns) {
      if (!row.isNullAt(column)) {
        return false;
      }
    }
    return true;
  }

  /** Whether the patch of a {@code +U} makes that of a {@code -U} for its key redundant. */
  boolean supersedes(Patch update, Patch retraction) {
    for (before.open(retraction); before.next(); ) {
      if (aggregates[before.group()]
          || !seekGroup(update)
          || !rules[before.group()].replaces(after.row(), before.row())) {
        return false;
      }
    }
    return true;
  }

  /**
   * Checks a {@code +U}, which is {@code row}, against its own {@code -U}.
   *
   * @throws IllegalArgumentException if the {@code -U} would win, and so delete a live row
   */
  void checkRises(Patch update, Patch retraction, RowData row) {
    for (before.open(retraction); before.next(); ) {
      if (!aggregates[before.group()]
          && seekGroup(update)
          && !rules[before.group()].replaces(after.row(), before.row())) {
        List<String> sequence = table.groups().get(before.group()).sequence();
        throw failure(
            row,
            "an update lowers its sequence from "
                + describe(before.row(), sequence, IntStream.range(0, sequence.size()).toArray())
                + " to "
                + describe(row, sequence, table.positions(sequence)),
            "A sequence must never fall; for the output of a GROUP BY use an arrival group,"
                + " 'fields.<c>.arrival-group'");
      }
    }
  }

  /**
   * Moves {@link #after} to the update's part for the group that {@link #before} is at, if it has
   * one.
   */
  private boolean seekGroup(Patch update) {
    for (after.open(update); after.next(); ) {
      if (after.group() == before.group()) {
        return true;
      }
    }
    return false;
  }

  private RowEncoder encoder(List<String> columns) {
    return new RowEncoder(table.type(), Arrays.stream(table.positions(columns)).boxed().toList());
  }

  private IllegalArgumentException failure(RowData row, String fault, String remedy) {
    return new IllegalArgumentException(
        String.format(
            "Cannot write key %s to %s: %s. %s.",
            describe(row, table.key(), table.positions(table.key())), table.name(), fault, remedy));
  }

  /** The non-NULL values of {@code columns}, found at {@code positions} of {@code row}. */
  private String describe(RowData row, List<String> columns, int[] positions) {
    RowType type = table.type();
    return IntStream.range(0, positions.length)
        .mapToObj(i -> {
          var columnType = type.getTypeAt(type.getFieldIndex(columns.get(i)));
          var converter =
              DataStructureConverters.getConverter(
                  TypeConversions.fromLogicalToDataType(columnType));
          converter.open(Patcher.class.getClassLoader());
          Object value = RowData.createFieldGetter(columnType, positions[i]).getFieldOrNull(row);
          return columns.get(i) + "=" + converter.toExternalOrNull(value);
        })
        .collect(Collectors.joining(", ", "(", ")"));
  }
}
