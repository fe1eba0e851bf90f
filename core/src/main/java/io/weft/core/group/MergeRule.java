package io.weft.core.group;

import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Decides between two changes to one group of one key: the higher sequence wins, and of equal
 * sequences the later arrival. The winner replaces the whole group, whether it sets or deletes.
 *
 * <p>The rule picks a maximum, so any run of changes can be merged ahead of the store.
 */
public final class MergeRule {

  /** Null in an arrival group, where all changes tie. */
  private final @Nullable Comparator<RowData> sequence;

  /** A rule for rows of {@code groupType}, which holds {@link Group#columns()} in that order. */
  public MergeRule(Group group, RowType groupType) {
    sequence =
        IntStream.range(0, group.sequence().size())
            .mapToObj(i -> order(groupType.getTypeAt(i), i).orElseThrow())
            .reduce(Comparator::thenComparing)
            .orElse(null);
  }

  /** Whether {@code later}, which arrived after {@code earlier}, replaces it. */
  public boolean replaces(RowData later, RowData earlier) {
    return sequence == null || sequence.compare(later, earlier) >= 0;
  }

  static boolean canOrder(LogicalType type) {
    return order(type, 0).isPresent();
  }

  private static Optional<Comparator<RowData>> order(LogicalType type, int at) {
    return Optional.ofNullable(
        switch (type.getTypeRoot()) {
          case TINYINT -> (a, b) -> Byte.compare(a.getByte(at), b.getByte(at));
          case SMALLINT -> (a, b) -> Short.compare(a.getShort(at), b.getShort(at));
          case INTEGER, DATE, TIME_WITHOUT_TIME_ZONE ->
              (a, b) -> Integer.compare(a.getInt(at), b.getInt(at));
          case BIGINT -> (a, b) -> Long.compare(a.getLong(at), b.getLong(at));
          case CHAR, VARCHAR -> Comparator.comparing(row -> row.getString(at));
          case DECIMAL -> {
            int precision = LogicalTypeChecks.getPrecision(type);
            int scale = LogicalTypeChecks.getScale(type);
            yield Comparator.comparing(row -> row.getDecimal(at, precision, scale));
          }
          case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> {
            int precision = LogicalTypeChecks.getPrecision(type);
            yield Comparator.comparing(row -> row.getTimestamp(at, precision));
          }
          default -> null;
        });
  }
}
