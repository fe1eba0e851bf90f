package io.weft.paimon.write;

import io.weft.core.group.Group;
import io.weft.core.group.GroupOptions;
import java.util.List;
import java.util.Map;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.KeyValue;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.mergetree.compact.MergeFunction;
import org.apache.paimon.mergetree.compact.aggregate.FieldAggregator;
import org.apache.paimon.mergetree.compact.aggregate.factory.FieldAggregatorFactory;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.FieldsComparator;
import org.apache.paimon.utils.InternalRowUtils;
import org.apache.paimon.utils.UserDefinedSeqComparator;

/**
 * Paimon's partial update for a table in which every column is in the key or in a sequence group.
 * The results are the same, but it compares once per group where Paimon compares once per column.
 */
final class GroupMerge implements MergeFunction<KeyValue> {

  private final InternalRow.FieldGetter[] getters;
  private final int[] key;
  private final Plan[] plans;
  private final MergeFunction<KeyValue> paimon;
  private final KeyValue result = new KeyValue();
  private GenericRow row;
  private boolean empty = true;

  /** Set by a retraction, which only another writer can have stored. */
  private boolean leftToPaimon;

  private static final class Plan {
    final int[] sequence;

    /** Those that the latest change sets. */
    final int[] columns;

    /** Those in which every change counts, each with its function. */
    final int[] aggregated;

    final FieldAggregator[] functions;
    final FieldsComparator order;

    Plan(Group group, RowType type, CoreOptions options) {
      sequence = type.getFieldIndices(group.sequence());
      List<String> folded =
          group.columns().stream().filter(c -> options.fieldAggFunc(c) != null).toList();
      columns =
          type.getFieldIndices(group.columns().stream().filter(c -> !folded.contains(c)).toList());
      aggregated = type.getFieldIndices(folded);
      functions =
          folded.stream()
              .map(
                  c ->
                      FieldAggregatorFactory.create(
                          type.getField(c).type(), c, options.fieldAggFunc(c), options))
              .toArray(FieldAggregator[]::new);
      order = UserDefinedSeqComparator.create(type, sequence, true);
    }

    boolean isWrittenBy(InternalRow value) {
      for (int column : sequence) {
        if (!value.isNullAt(column)) {
          return true;
        }
      }
      return false;
    }
  }

  GroupMerge(
      RowType type, List<String> key, Map<String, String> options, MergeFunction<KeyValue> paimon) {
    this.key = type.getFieldIndices(key);
    this.paimon = paimon;
    getters = InternalRowUtils.createFieldGetters(type.getFieldTypes());
    CoreOptions parsed = CoreOptions.fromMap(options);
    plans =
        GroupOptions.groups(options).stream()
            .map(g -> new Plan(g, type, parsed))
            .toArray(Plan[]::new);
    row = new GenericRow(getters.length);
  }

  @Override
  public void reset() {
    empty = true;
    leftToPaimon = false;
  }

  @Override
  public void add(KeyValue change) {
    if (!leftToPaimon && change.valueKind().isRetract()) {
      leftToPaimon = true;
      paimon.reset();
      if (!empty) {
        paimon.add(result);
      }
    }
    if (leftToPaimon) {
      paimon.add(change);
      return;
    }
    InternalRow value = change.value();
    if (empty) {
      empty = false;
      // A caller may still hold the last result's row.
      row = new GenericRow(getters.length);
      copy(value, key);
    }
    for (Plan plan : plans) {
      if (!plan.isWrittenBy(value)) {
        continue;
      }
      if (plan.order.compare(value, row) >= 0) {
        copy(value, plan.columns);
      }
      for (int i = 0; i < plan.aggregated.length; i++) {
        int column = plan.aggregated[i];
        row.setField(
            column,
            plan.functions[i].agg(row.getField(column), getters[column].getFieldOrNull(value)));
      }
    }
    result.replace(change.key(), change.sequenceNumber(), RowKind.INSERT, row);
  }

  private void copy(InternalRow value, int[] columns) {
    for (int column : columns) {
      row.setField(column, getters[column].getFieldOrNull(value));
    }
  }

  @Override
  public KeyValue getResult() {
    return leftToPaimon ? paimon.getResult() : result;
  }

  @Override
  public boolean requireCopy() {
    return false;
  }
}
