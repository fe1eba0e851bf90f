package io.weft.paimon.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.port.Buckets;
import io.weft.core.port.TableFeed;
import io.weft.core.row.EncodedRow;
import io.weft.core.row.RowEncoder;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchRowTest {
  private static final int ROWS = 5000;

  @TempDir Path warehouse;

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc"})
  void rowsAreEncodedAsOneByOneWhicheverOfThemAreAskedFor(String format) throws Exception {
    FileStoreTable table = write(format);
    // The primary key is left out, so it is read but not encoded.
    int[][] selected =
        IntStream.range(1, table.rowType().getFieldCount())
            .mapToObj(column -> new int[] {column})
            .toArray(int[][]::new);
    TableFeed feed = new PaimonQuery(table, selected, List.of()).feed();
    RowEncoder encoder = feed.shape().newEncoder();

    for (int oneIn : List.of(1, 3, 200)) {
      Random random = new Random(oneIn);
      List<Long> ids = new ArrayList<>();
      try (TableFeed.Cursor cursor = feed.open(Buckets.Range.ALL)) {
        for (TableFeed.Part part : cursor.snapshot().parts()) {
          part.read(row -> {
            ids.add(row.getLong(selected.length));
            if (random.nextInt(oneIn) == 0) {
              assertThat(((EncodedRow) row).selected()).isEqualTo(encoder.encode(row));
            }
          });
        }
      }
      assertThat(ids).hasSize(ROWS).doesNotHaveDuplicates();
    }
  }

  /** It has a partition's constants, and a column that its files lack. */
  private FileStoreTable write(String format) throws Exception {
    var catalog = new PaimonPeople(warehouse, Map.of()).catalog;
    catalog.dropTable(PaimonPeople.NAME, false);
    catalog.createTable(
        PaimonPeople.NAME,
        Schema.newBuilder()
            .column("id", DataTypes.BIGINT())
            .column("region", DataTypes.STRING())
            .column("amount", DataTypes.BIGINT())
            .column("born", DataTypes.DATE())
            .column("repeated", DataTypes.STRING())
            .column("note", DataTypes.STRING())
            .column("price", DataTypes.DECIMAL(30, 2))
            .column("seen", DataTypes.TIMESTAMP(6))
            .column("share", DataTypes.DOUBLE())
            .column("tags", DataTypes.ARRAY(DataTypes.STRING()))
            .column("counts", DataTypes.MAP(DataTypes.INT(), DataTypes.INT()))
            .partitionKeys("region")
            .primaryKey("id", "region")
            .options(Map.of("bucket", "1", "file.format", format, "write-buffer-size", "16 mb"))
            .build(),
        false);
    BatchWriteBuilder builder = catalog.getTable(PaimonPeople.NAME).newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      Random random = new Random(1);
      for (long id = 0; id < ROWS; id++) {
        write.write(row(id, random));
      }
      commit.commit(write.prepareCommit());
    }
    catalog.alterTable(PaimonPeople.NAME, SchemaChange.addColumn("added", DataTypes.INT()), false);
    return (FileStoreTable) catalog.getTable(PaimonPeople.NAME);
  }

  private static GenericRow row(long id, Random random) {
    BinaryString note =
        BinaryString.fromString("é".repeat(id % 999 == 0 ? 50_000 : random.nextInt(9)) + id);
    GenericRow row =
        GenericRow.of(
            id,
            BinaryString.fromString(id % 2 == 0 ? "north" : "south-west"),
            random.nextLong(),
            random.nextInt(20_000),
            BinaryString.fromString("x".repeat(random.nextInt(12))),
            note,
            Decimal.fromBigDecimal(BigDecimal.valueOf(random.nextLong(), 2), 30, 2),
            Timestamp.fromMicros(random.nextLong(1L << 50)),
            random.nextDouble(),
            new GenericArray(new Object[] {note, null}),
            new GenericMap(Map.of(1, random.nextInt())));
    for (int column = 2; column < row.getFieldCount(); column++) {
      if (random.nextInt(5) == 0) {
        row.setField(column, null);
      }
    }
    return row;
  }
}
