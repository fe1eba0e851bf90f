package io.weft.paimon.write;

import io.weft.core.group.Group;
import io.weft.core.group.GroupOptions;
import io.weft.paimon.row.ComposedRow;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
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
import org.jspecify.annotations.Nullable;

/**
 * Paimon's partial update for a table in which every column is in the key or in a sequence group.
 * The results are the same, but it compares once per group where Paimon compares once per column.
 * Nor does it copy: the result shows each group in the record that won it.
 */
final class GroupMerge implements MergeFunction<KeyValue> {

  // A column of the result reads from one of these sources.
  private static final int FOLDED = 0;
  private static final int KEY = 1;
  private static final int FIRST_GROUP = 2;

  private final RowType type;
  private final InternalRow.FieldGetter[] getters;
  private final Plan[] plans;
  private final int[] sourceOf;
  private final int[] positionOf;
  private final boolean folds;

  /** Paimon's merge for lookups may show all of a key's records through one reused row. */
  private final boolean copies;

  private final MergeFunction<KeyValue> paimon;
  private final KeyValue result = new KeyValue();
  private @Nullable InternalRow[] sources = {};
  private InternalRow row = new GenericRow(0);
  private GenericRow folded = new GenericRow(0);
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
              .map(c ->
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
    this.type = type;
    this.paimon = paimon;
    getters = InternalRowUtils.createFieldGetters(type.getFieldTypes());
    CoreOptions parsed = CoreOptions.fromMap(options);
    plans =
        GroupOptions.groups(options).stream()
            .map(g -> new Plan(g, type, parsed))
            .toArray(Plan[]::new);
    folds = Arrays.stream(plans).anyMatch(plan -> plan.aggregated.length > 0);
    copies = parsed.needLookup();
    positionOf = IntStream.range(0, getters.length).toArray();
    sourceOf = new int[getters.length];
    readFrom(KEY, type.getFieldIndices(key));
    for (int i = 0; i < plans.length; i++) {
      readFrom(FIRST_GROUP + i, plans[i].columns);
    }
  }

  private void readFrom(int source, int[] columns) {
    for (int column : columns) {
      sourceOf[column] = source;
    }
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
    InternalRow value =
        copies ? InternalRowUtils.copyInternalRow(change.value(), type) : change.value();
    if (empty) {
      start(value);
    }
    for (int group = 0; group < plans.length; group++) {
      Plan plan = plans[group];
      if (!plan.isWrittenBy(value)) {
        continue;
      }
      InternalRow winner = sources[FIRST_GROUP + group];
      if (winner == null || plan.order.compare(value, winner) >= 0) {
        sources[FIRST_GROUP + group] = value;
      }
      for (int i = 0; i < plan.aggregated.length; i++) {
        int column = plan.aggregated[i];
        folded.setField(
            column,
            plan.functions[i].agg(folded.getField(column), getters[column].getFieldOrNull(value)));
      }
    }
    result.replace(change.key(), change.sequenceNumber(), RowKind.INSERT, row);
  }

  /** Makes a new row, as a caller may still hold the last result's. */
  private void start(InternalRow first) {
    empty = false;
    sources = new InternalRow[FIRST_GROUP + plans.length];
    sources[KEY] = first;
    if (folds) {
      folded = new GenericRow(getters.length);
      sources[FOLDED] = folded;
    }
    row = new ComposedRow(sourceOf, positionOf, sources);
  }

  @Override
  public KeyValue getResult() {
    return leftToPaimon ? paimon.getResult() : result;
  }

  @Override
  public boolean requireCopy() {
    return true;
  }
}
