package io.weft.bench;

import io.weft.cli.local.Feed;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.types.RowKind;

/**
 * The changelog of some facts. All are inserted, then all are updated three times, in another
 * random order each time, and a tenth are deleted.
 *
 * <p>A tenth of the dimension's rows change on the way, and the last update moves every fact off
 * those. So the joined changes add up to one known table, if every retraction is exact.
 */
final class UpdatingFacts {
  static final Field ID = new Field("fact", Field.Type.BIGINT);
  static final int UPDATES = 3;
  static final int CHANGED_ONE_IN = 10;

  private static final int DELETED_ONE_IN = 10;

  private final Dimension dimension;
  private final Rows rows;
  private final int[] keys;
  private final int[][] orders = new int[UPDATES + 2][];

  UpdatingFacts(Settings settings, Dimension dimension, int count) {
    this.dimension = dimension;
    rows = new Rows(settings, List.of(ID, new Field("amount", Field.Type.BIGINT)));
    keys =
        IntStream.of(Probes.draw(settings, dimension.keys()))
            .limit(count)
            .map(key -> key % dimension.keys())
            .toArray();
    Arrays.setAll(orders, pass -> Probes.shuffled(keys.length, settings.seed + pass));
  }

  static int changes(int facts) {
    return Math.toIntExact((1L + 2 * UPDATES) * facts + (facts - 1) / DELETED_ONE_IN + 1);
  }

  /** The dimension's key, the fact's identity and an amount. */
  List<Field> fields() {
    return rows.fields();
  }

  /** Runs {@code onTheWay} when the inserts are sent. */
  Feed feed(Runnable onTheWay) {
    int count = keys.length;
    return (subtask, parallelism) ->
        Rows.reader(
            0,
            1,
            (2 + 2 * UPDATES) * count,
            number -> {
              if (number == count) {
                onTheWay.run();
              }
              if (number < count) {
                return fact(RowKind.INSERT, orders[0][number], 0);
              }
              int update = (number - count) / 2;
              int pass = 1 + update / count;
              if (pass > UPDATES) {
                int fact = orders[pass][number % count];
                return isDeleted(fact) ? fact(RowKind.DELETE, fact, UPDATES) : null;
              }
              int fact = orders[pass][update % count];
              return (number - count) % 2 == 0
                  ? fact(RowKind.UPDATE_BEFORE, fact, pass - 1)
                  : fact(RowKind.UPDATE_AFTER, fact, pass);
            });
  }

  /** The checksum of the facts that remain, each followed by the selected columns of its row. */
  Checksum joined(List<Field> fields) {
    int keyArity = dimension.key().size();
    ProjectedRowData selected =
        ProjectedRowData.from(IntStream.range(keyArity, dimension.joined().size()).toArray());
    return Checksum.of(
        fields,
        IntStream.range(0, keys.length)
            .filter(fact -> !isDeleted(fact))
            .mapToObj(fact ->
                new JoinedRowData(
                    fact(RowKind.INSERT, fact, UPDATES),
                    selected.replaceRow(dimension.match(key(fact, UPDATES))))));
  }

  private static boolean isDeleted(int fact) {
    return fact % DELETED_ONE_IN == 0;
  }

  private int key(int fact, int version) {
    int key = keys[fact];
    return version == UPDATES && key % CHANGED_ONE_IN == 0 ? Math.abs(key - 1) : key;
  }

  private RowData fact(RowKind kind, int fact, int version) {
    GenericRowData row = rows.row(key(fact, version), (long) fact * (UPDATES + 1) + version);
    row.setField(row.getArity() - 2, Checksum.mix(fact));
    row.setRowKind(kind);
    return row;
  }
}
