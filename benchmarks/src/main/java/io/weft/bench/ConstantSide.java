package io.weft.bench;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** A floor's table: one row, for as large a share of the keys as the real table has matches for. */
final class ConstantSide implements Enrichment.Index {
  private final Enrichment.Side side;
  private final List<Object> values;
  private final List<RowData> answer;

  /** A key matches if its hash is at most this. */
  private final long bound;

  /**
   * @param matches the real table's {@link Enrichment.Side#index}, made of {@code rows} rows
   */
  ConstantSide(Enrichment.Side side, Map<List<Long>, List<Object>> matches, int rows) {
    Map.Entry<List<Long>, List<Object>> any = matches.entrySet().iterator().next();
    this.side = side;
    this.values = any.getValue();
    this.answer =
        List.of(GenericRowData.of(Stream.concat(any.getKey().stream(), values.stream()).toArray()));
    this.bound = (long) ((double) matches.size() / rows * Long.MAX_VALUE);
  }

  void declare(Arena arena) {
    arena.lookup(
        side.name(),
        Field.concat(List.of(side.key(), side.selected())),
        (_, _) -> key -> matches(key.getLong(0)) ? answer : List.of());
  }

  @Override
  public @Nullable List<Object> get(List<Long> key) {
    return matches(key.getFirst()) ? values : null;
  }

  private boolean matches(long key) {
    return Checksum.mix(key) >>> 1 <= bound;
  }
}
