package io.weft.paimon.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.port.Buckets;
import io.weft.core.port.Commit;
import io.weft.core.port.RowSink;
import io.weft.core.port.SliceReader;
import io.weft.core.port.TableFeed;
import io.weft.core.row.Key;
import io.weft.core.row.RowEncoder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PaimonSlicesTest {
  private static final int IDS = 600;

  @TempDir Path directory;
  private FileStoreTable table;

  /** The key's columns are 0 for the partition, 1 for the id and 2 for the value. */
  @ParameterizedTest
  @CsvSource({
    "128 mb, 2, 0 1, 1",
    "2 kb, 2, 2, 1",
    "2 kb, 1, 1, 4",
    "2 kb, 1, 0 1, 9",
    "2 kb, 2, 1 0, 18",
    "72 kb, 8, 1, 2",
    "2 kb, 2, 0 2, 3"
  })
  void slicesHoldEachRowOnceAtALaterCommitToo(String size, int buckets, String key, int slices)
      throws Exception {
    create(size, buckets);
    for (int from = 0; from < IDS; from += IDS / 4) {
      write(List.of("a", "b"), from, from + IDS / 4, 1);
    }
    PaimonQuery query = new PaimonQuery(table, new int[][] {{0}, {1}, {2}}, List.of());
    TableFeed.Cursor cursor = query.feed().open(Buckets.Range.ALL);
    List<Integer> columns = Arrays.stream(key.split(" ")).map(Integer::valueOf).toList();
    SliceReader.Slices cut = ((SliceReader) query.keyReader()).slices(columns, cursor.latest());
    write(List.of("a", "c"), -10, IDS + 10, 2);
    TableFeed.Snapshot all = cursor.snapshot();

    Function<RowData, Key> sliceOf = cut.newFunction(columns);
    RowEncoder keys = new RowEncoder(query.shape.type(), columns);
    Map<Key, RowData> samples = new HashMap<>();
    Map<Key, List<String>> expected = new HashMap<>();
    read(
        all,
        row -> {
          Key slice = sliceOf.apply(row).copy();
          samples.putIfAbsent(slice, keys.encode(row).copy());
          expected.computeIfAbsent(slice, _ -> new ArrayList<>()).add(text(row));
        });

    assertThat(cut.isWhole()).isEqualTo(slices == 1);
    assertThat(samples).hasSize(slices);
    for (Key slice : samples.keySet()) {
      List<String> rows = new ArrayList<>();
      TableFeed.Snapshot part = cut.read(samples.get(slice), all.commit());
      read(
          part,
          row -> {
            if (sliceOf.apply(row).equals(slice)) {
              rows.add(text(row));
            }
          });
      assertThat(rows).containsExactlyInAnyOrderElementsOf(expected.get(slice));
      assertThat(part.estimatedRows() < all.estimatedRows()).isEqualTo(slices > 1);
    }
  }

  @Test
  void aKeyColumnThatCanBeNullIsNotCutIntoRanges() throws Exception {
    PaimonPeople people =
        new PaimonPeople(
            directory,
            Map.of("primary-key.nullable", "true", "bucket", "1", "target-file-size", "1 kb"));
    table = people.table();
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      write.write(GenericRow.of(null, null, null));
      for (long id = 0; id < 2500; id++) {
        write.write(GenericRow.of(id, null, null));
      }
      commit.commit(write.prepareCommit());
    }
    PaimonQuery query = new PaimonQuery(table, new int[][] {{0}}, List.of());
    Commit latest = query.feed().open(Buckets.Range.ALL).latest();
    SliceReader.Slices cut = ((SliceReader) query.keyReader()).slices(List.of(0), latest);

    List<Long> ids = new ArrayList<>();
    read(
        cut.read(GenericRowData.of(7L), latest),
        row -> ids.add(row.isNullAt(0) ? null : row.getLong(0)));
    assertThat(ids).contains(7L).containsNull();
  }

  private static String text(RowData row) {
    return row.getString(0) + " " + row.getLong(1) + " " + row.getInt(2);
  }

  private static void read(TableFeed.Snapshot snapshot, RowSink rows) throws IOException {
    for (TableFeed.Part part : snapshot.parts()) {
      part.read(rows);
    }
  }

  private void create(String fileSize, int buckets) throws Exception {
    Catalog catalog = new PaimonPeople(directory, Map.of()).catalog;
    Identifier name = Identifier.create("db", "totals");
    catalog.createTable(
        name,
        Schema.newBuilder()
            .column("day", DataTypes.STRING())
            .column("id", DataTypes.BIGINT())
            .column("total", DataTypes.INT())
            .partitionKeys("day")
            .primaryKey("day", "id")
            .option("bucket", String.valueOf(buckets))
            .option("target-file-size", fileSize)
            .option("write-only", "true")
            .option("write-buffer-size", "4 mb")
            .option("merge-engine", "aggregation")
            .option("fields.total.aggregate-function", "sum")
            .build(),
        false);
    table = (FileStoreTable) catalog.getTable(name);
  }

  private void write(List<String> days, int from, int to, int total) throws Exception {
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (String day : days) {
        for (long id = from; id < to; id++) {
          write.write(GenericRow.of(BinaryString.fromString(day), id, total));
        }
      }
      commit.commit(write.prepareCommit());
    }
  }
}
