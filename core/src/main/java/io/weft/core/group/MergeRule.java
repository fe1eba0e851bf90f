package io.weft.core.group;

import io.weft.core.row.Ordering;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Decides between two changes to one group of one key: the higher sequence wins, and of equal
 * sequences the later arrival. The winner replaces the whole group, whether it sets or deletes.
 *
 * <p>The rule picks a maximum, so any run of changes can be merged ahead of the store.
 */
public final class MergeRule {
  /** Null in a group without a sequence. */
  private final @Nullable Comparator<RowData> order;

  private final boolean keepsFirst;

  /** A rule for rows of {@code groupType}, which holds {@link Group#columns()} in that order. */
  public MergeRule(Group group, RowType groupType) {
    keepsFirst = group.order() == Group.Order.FIRST;
    order =
        IntStream.range(0, group.sequence().size())
            .mapToObj(i -> Ordering.of(groupType.getTypeAt(i), i).orElseThrow())
            .reduce(Comparator::thenComparing)
            .orElse(null);
  }

  /** Whether {@code later}, which arrived after {@code earlier}, replaces it. */
  public boolean replaces(RowData later, RowData earlier) {
    return order == null ? !keepsFirst : order.compare(later, earlier) >= 0;
  }
}
