package io.weft.core.port;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.group.WideTable;
import io.weft.core.row.RowEncoder;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;

/** What every store's {@link PatchSink} or {@link PatchWriter} must do. */
public abstract class PatchSinkContract {

  protected static final Map<String, String> OPTIONS =
      Map.of(
          "weft.join", "full", "fields.ver.sequence-group", "a", "fields.seen.arrival-group", "b");

  protected static final WideTable TABLE =
      WideTable.of(
          "t",
          RowType.of(
              new LogicalType[] {
                new IntType(false), new IntType(), new IntType(), new IntType(), new IntType()
              },
              new String[] {"id", "ver", "a", "seen", "b"}),
          List.of("id"),
          List.of(),
          OPTIONS);

  protected static final int VERSIONED = 0;
  protected static final int ARRIVING = 1;

  /**
   * Writes {@code patches} as one job would, to this test's table, which is {@link #TABLE} and
   * starts empty.
   */
  protected abstract void write(Patch... patches) throws Exception;

  /** The user's columns of every stored row, shown or not, as in {@code [1, 2, null, 1, 4]}. */
  protected abstract List<String> stored() throws Exception;

  @Test
  void appliesTheMergeRuleAcrossFlushesAndJobs() throws Exception {
    write(
        flush(1, key(1).set(VERSIONED, row(5, 10)).set(ARRIVING, row(9, 20))),
        flush(1, key(2).set(VERSIONED, row(5, 10)).set(ARRIVING, row(9, 20))),
        flush(1, key(3).set(VERSIONED, row(5, 10))),
        flush(1, key(4).delete(VERSIONED, row(9))),
        flush(1, key(5).set(VERSIONED, row(5, 10)).set(ARRIVING, row(9, 20))),
        flush(1, key(6).set(VERSIONED, row(5, 10))),
        flush(2, key(1).set(VERSIONED, row(4, 11)).set(ARRIVING, row(1, 21))),
        flush(2, key(2).delete(VERSIONED, row(5))),
        flush(2, key(3).delete(VERSIONED, row(5))),
        flush(3, key(6).set(VERSIONED, row(6, null))));
    write(
        flush(1, key(3).set(VERSIONED, row(5, 12))),
        flush(1, key(4).set(VERSIONED, row(8, 12)).set(ARRIVING, row(1, 22))),
        flush(1, key(5).delete(ARRIVING, row())));

    assertThat(stored())
        .containsExactlyInAnyOrder(
            "[1, 5, 10, 1, 21]", // A lower sequence loses; a later arrival wins.
            "[2, null, null, 9, 20]", // A delete wins a tie and spares the other group.
            "[3, 5, 12, null, null]", // A later job wins a tie against a delete.
            "[4, null, null, 1, 22]", // A deleted group keeps its sequence.
            "[5, 5, 10, null, null]", // An arrival group is deleted by key.
            "[6, 6, null, null, null]"); // NULL overwrites.
  }

  protected static Patch flush(int flush, Patch.Builder patch) {
    return new Patch(patch.build().bytes(), flush);
  }

  protected static Patch.Builder key(int id) {
    return new Patch.Builder().key(row(id));
  }

  protected static BinaryRowData row(Integer... values) {
    List<Integer> columns = IntStream.range(0, values.length).boxed().toList();
    return new RowEncoder(TABLE.type(), columns).encode(GenericRowData.of((Object[]) values));
  }
}
