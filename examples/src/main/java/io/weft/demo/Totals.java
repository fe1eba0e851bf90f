package io.weft.demo;

import io.weft.cli.local.Drain;
import io.weft.cli.local.Feed;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.types.RowKind;

/** The table {@code totals}: a job keeps it up to date, and queries read it back. */
final class Totals implements Drain, Feed {
  private static final int ORDERS = 1;
  private static final int SUBSIDY = 3;
  private static final DecimalType SUM = new DecimalType(38, 2);

  private final RowDataSerializer copier =
      new RowDataSerializer(
          DataTypes.STRING().getLogicalType(), DataTypes.BIGINT().getLogicalType(), SUM, SUM);
  private final Map<String, RowData> byNation = new HashMap<>();

  @Override
  public synchronized void accept(RowData row) {
    StringData nation = row.isNullAt(0) ? null : row.getString(0);
    switch (row.getRowKind()) {
      case INSERT, UPDATE_AFTER -> {
        RowData copy = copier.copy(row);
        copy.setRowKind(RowKind.INSERT);
        byNation.put(Objects.toString(nation), copy);
      }
      case UPDATE_BEFORE, DELETE -> byNation.remove(Objects.toString(nation));
    }
  }

  synchronized boolean hasSubsidy(String nation, long cents) {
    RowData row = byNation.get(nation);
    return row != null
        && !row.isNullAt(SUBSIDY)
        && row.getDecimal(SUBSIDY, SUM.getPrecision(), SUM.getScale()).toUnscaledLong() == cents;
  }

  synchronized void forget(String nation) {
    byNation.remove(nation);
  }

  synchronized long orders() {
    return byNation.values().stream().mapToLong(row -> row.getLong(ORDERS)).sum();
  }

  @Override
  public synchronized Reader open(int subtask, int parallelism) {
    return Feed.reading(List.copyOf(byNation.values()).iterator());
  }
}
