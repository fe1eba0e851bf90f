package io.weft.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.group.WideTable;
import io.weft.core.port.Patch;
import io.weft.core.port.PatchReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

/** Rows become patches, and patches merge, without a cluster. */
class PatchTest {

  private static final WideTable TABLE =
      WideTable.of(
          "t",
          (RowType)
              DataTypes.ROW(
                      DataTypes.FIELD("id", DataTypes.INT().notNull()),
                      DataTypes.FIELD("epoch", DataTypes.INT()),
                      DataTypes.FIELD("pos", DataTypes.INT()),
                      DataTypes.FIELD("a", DataTypes.STRING()),
                      DataTypes.FIELD("seen", DataTypes.BOOLEAN()),
                      DataTypes.FIELD("b", DataTypes.INT()))
                  .getLogicalType(),
          List.of("id"),
          List.of(),
          Map.of(
              "weft.join",
              "full",
              "fields.epoch,pos.sequence-group",
              "a",
              "fields.seen.arrival-group",
              "b"));

  private final Patcher versioned = new Patcher(Insert.of(TABLE, List.of("epoch", "pos", "a")));

  private static GenericRowData row(RowKind kind, int id, Integer epoch, Integer pos, String a) {
    return GenericRowData.ofKind(kind, id, epoch, pos, StringData.fromString(a), null, null);
  }

  @Test
  void refusesRowsThatCannotBeOrdered() {
    Patcher all = new Patcher(Insert.ofAllColumns(TABLE));

    assertThatThrownBy(() -> all.patch(row(RowKind.INSERT, 1, null, null, "x")))
        .hasMessageStartingWith("Cannot write key (id=1) to t: sequence column `epoch` is NULL.");
    assertThatThrownBy(() -> versioned.patch(row(RowKind.INSERT, 1, 1, null, "x")))
        .hasMessageContaining("sequence column `pos` is NULL");
    assertThatThrownBy(() -> versioned.patch(row(RowKind.DELETE, 1, null, null, null)))
        .hasMessageContaining("a retraction lacks its version, as sequence column `epoch` is NULL");
    assertThatThrownBy(() -> all.patch(GenericRowData.of(1, null, null, null, null, 7)))
        .hasMessageContaining("column `seen` is NULL, but marks its arrival group as present");
  }

  /** The row only claims its size, as the refusal comes before any copy. */
  @Test
  void refusesARowBeyondWhatAnArrayCanHold() {
    BinaryRowData huge = new BinaryRowData(1);
    huge.pointTo(MemorySegmentFactory.wrap(new byte[16]), 0, Integer.MAX_VALUE - 2);

    assertThatThrownBy(() -> new Patch.Builder().key(huge))
        .hasMessageContaining("the most is 512 MB");
  }

  @Test
  void bufferKeepsEachKeysWinnerWithinItsBound() {
    record Change(int epoch, int pos, String value) {}
    int capacity = 20_000;
    Random random = new Random(1);
    MergeBuffer buffer = new MergeBuffer(TABLE, capacity);
    PatchReader reader = new PatchReader(TABLE);
    Map<Integer, Change> model = new HashMap<>();
    int flushes = 0;
    for (int i = 0; i < 20_000; i++) {
      int id = random.nextInt(200);
      int length = i % 5000 == 0 ? 2 * capacity : random.nextInt(40);
      Change change =
          new Change(
              random.nextInt(3),
              random.nextInt(3),
              random.nextInt(4) == 0 ? null : "v".repeat(length));
      RowKind kind = change.value == null ? RowKind.DELETE : RowKind.INSERT;
      Patch patch = versioned.patch(row(kind, id, change.epoch, change.pos, change.value));
      if (buffer.isFullFor(patch)) {
        List<Patch> patches = new ArrayList<>();
        buffer.flush(patches::add);
        flushes++;
        if (patches.size() > 1) {
          assertThat(patches.stream().mapToInt(p -> p.bytes().length).sum()).isLessThan(capacity);
        }
        for (Patch merged : patches) {
          assertThat(merged.flush()).isEqualTo(flushes);
          assertThat(reader.open(merged).next()).isTrue();
          var part = reader.row();
          String value = reader.present() ? part.getString(2).toString() : null;
          assertThat(new Change(part.getInt(0), part.getInt(1), value))
              .isEqualTo(model.remove(reader.key().getInt(0)));
        }
        assertThat(model).isEmpty();
      }
      buffer.add(patch);
      model.merge(id, change, (a, b) -> 3 * b.epoch + b.pos >= 3 * a.epoch + a.pos ? b : a);
    }
    assertThat(flushes).isGreaterThan(10);
  }
}
