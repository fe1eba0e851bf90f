package io.weft.paimon.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.port.Patch;
import io.weft.core.port.PatchSink;
import io.weft.core.port.PatchSinkContract;
import io.weft.core.port.PatchType;
import io.weft.paimon.WideLayout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.paimon.KeyValue;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.flink.FlinkCatalogFactory;
import org.apache.paimon.flink.LogicalTypeConversion;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.memory.HeapMemorySegmentPool;
import org.apache.paimon.memory.MemoryPoolFactory;
import org.apache.paimon.mergetree.compact.MergeFunctionFactory;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.PrimaryKeyTableUtils;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.utils.InternalRowUtils;
import org.apache.paimon.utils.UriReaderFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PaimonPatchSinkTest extends PatchSinkContract {

  private FileStoreTable table;

  @BeforeEach
  void createTable(@TempDir Path warehouse) throws Exception {
    Map<String, String> options = new HashMap<>(OPTIONS);
    options.put("bucket", "2");
    options.put("metadata.stats-mode", "none");
    Schema declared =
        new Schema(
            LogicalTypeConversion.toDataType(TABLE.type()).getFields(),
            List.of(),
            TABLE.key(),
            options,
            null);
    Identifier name = Identifier.create("db", "t");
    try (Catalog catalog =
        FlinkCatalogFactory.createPaimonCatalog(
            Options.fromMap(Map.of("warehouse", warehouse.toUri().toString())))) {
      catalog.createDatabase("db", false);
      catalog.createTable(name, WideLayout.store("t", declared), false);
      table = (FileStoreTable) catalog.getTable(name);
    }
  }

  @Test
  void partitionsByKeyAlone() throws Exception {
    var partitioner = sink().partitioner();
    List<Integer> subtasks =
        IntStream.range(0, 50)
            .mapToObj(id -> partitioner.partition(key(id).set(VERSIONED, row(1, 2)).build(), 2))
            .toList();

    assertThat(subtasks).containsOnly(0, 1);
    assertThat(
            IntStream.range(0, 50)
                .map(id -> partitioner.partition(key(id).delete(ARRIVING, row()).build(), 2)))
        .isEqualTo(subtasks);
  }

  @Override
  protected void write(Patch... patches) throws Exception {
    PatchSink sink = sink();
    StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(2);
    sink.attach(
        env.fromData(List.of(patches), PatchType.INSTANCE)
            .setParallelism(1)
            .partitionCustom(sink.partitioner(), patch -> patch)
            .map(patch -> patch, PatchType.INSTANCE)
            .setParallelism(sink.parallelism(2)));
    env.execute();
  }

  private PatchSink sink() {
    return new PaimonPatchSink(table, false);
  }

  @Override
  protected List<String> stored() throws Exception {
    List<String> rows = new ArrayList<>();
    var read = table.newReadBuilder();
    read.newRead()
        .createReader(read.newScan().plan())
        .forEachRemaining(row -> rows.add(userColumns(row)));
    return rows;
  }

  private static String userColumns(InternalRow row) {
    return IntStream.range(0, TABLE.type().getFieldCount())
        .mapToObj(i -> row.isNullAt(i) ? "null" : String.valueOf(row.getInt(i)))
        .toList()
        .toString();
  }

  @Test
  void stampsRiseAboveThoseOfACopiedTableAndFollowCommits() throws Exception {
    Stamps early = new Stamps(table, TABLE);
    long first = early.next();
    assertThat(early.next()).isGreaterThan(first);

    long copied = 1000L << 24;
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    try (var write = builder.newWrite();
        var commit = builder.newCommit()) {
      write.write(GenericRow.of(1, null, null, 1, 20, null, null, copied));
      commit.commit(write.prepareCommit());
    }

    assertThat(early.next()).isEqualTo(1L << 24);
    assertThat(new Stamps(table, TABLE).next()).isGreaterThan(copied);
  }

  /**
   * Eight pages make the two buckets take memory from each other, and then spill or write early.
   */
  @ParameterizedTest
  @CsvSource({
    "1000, page-size, 16 kb, false",
    "8, page-size, 16 kb, false",
    "8, write-buffer-spillable, false, true",
    "8, write-buffer-spill.max-disk-size, 1 kb, true",
    "8, local-sort.max-num-file-handles, 2, true"
  })
  void writerKeepsEachKeysLastRowInAnyAmountOfMemory(
      int pages, String option, String value, boolean early, @TempDir Path spill) throws Exception {
    Map<Integer, String> expected = new HashMap<>();
    Random random = new Random(pages);
    var memory = new MemoryPoolFactory(new HeapMemorySegmentPool(pages * 16_384L, 16_384));
    try (IOManager io = IOManager.create(spill.toString());
        var write =
            MergingTable.of(table.copy(Map.of(option, value, "write-only", "true")))
                .newWrite("test");
        var commit = table.newCommit("test")) {
      write.withIOManager(io).withMemoryPoolFactory(memory);
      StoredRow packed = new StoredRow(TABLE, table.rowType(), new UriReaderFactory(null));
      packed.setStamp(7);
      for (int i = 0; i < 6000; i++) {
        // Sequences and stamps all tie, so only the order of writing decides.
        int id = random.nextInt(-1000, 1000);
        InternalRow row =
            random.nextBoolean()
                ? GenericRow.of(id, null, null, 1, i, null, null, 7L)
                : packed.show(key(id).set(ARRIVING, row(1, i)).build());
        write.write(row);
        expected.put(row.getInt(0), userColumns(row));
      }
      if (!early) {
        assertThat(files(spill) > 0).isEqualTo(pages == 8);
      }
      commit.commit(1, write.prepareCommit(false, 1));
      assertThat(memory.usedBufferSize()).isZero();
      assertThat(files(spill)).isZero();
    }

    assertThat(stored()).containsExactlyInAnyOrderElementsOf(expected.values());
    assertThat(table.newSnapshotReader().read().dataSplits())
        .flatExtracting(split -> split.dataFiles())
        .extracting(DataFileMeta::fileFormat)
        .hasSizeBetween(early ? 3 : 2, early ? 100 : 2)
        .containsOnly("parquet");
  }

  private static long files(Path directory) throws IOException {
    try (Stream<Path> all = Files.walk(directory)) {
      return all.filter(Files::isRegularFile).count();
    }
  }

  /**
   * A retraction leaves the bucket to Paimon's own buffer, which reuses its rows during a merge.
   */
  @Test
  void writerMergesInPaimonsBufferToo() throws Exception {
    var memory = new MemoryPoolFactory(new HeapMemorySegmentPool(1 << 20, 16_384));
    try (var write = MergingTable.of(table).newWrite("test");
        var commit = table.newCommit("test")) {
      write.withMemoryPoolFactory(memory);
      write.write(GenericRow.ofKind(RowKind.DELETE, 2, 1, 1, null, null, 1, 7L, null), 0);
      StoredRow packed = new StoredRow(TABLE, table.rowType(), new UriReaderFactory(null));
      for (int i = 0; i < 5; i++) {
        write.write(
            packed.show(key(1).set(VERSIONED, row(9 - i, 9 - i)).set(ARRIVING, row(1, i)).build()),
            0);
      }
      assertThat(memory.memoryOwners())
          .extracting("writeBuffer.leftToPaimon")
          .containsExactly(true);
      commit.commit(1, write.prepareCommit(false, 1));
    }

    assertThat(stored()).contains("[1, 9, 9, 1, 4]");
  }

  @Test
  void groupMergeEqualsPaimonsPartialUpdate() {
    MergeFunctionFactory<KeyValue> factory =
        PrimaryKeyTableUtils.createMergeFunctionFactory(table.schema());
    var paimon = factory.create();
    var weft = new GroupMerge(table.rowType(), TABLE.key(), table.options(), factory.create());
    Random random = new Random(1);
    for (int key = 0; key < 2000; key++) {
      paimon.reset();
      weft.reset();
      for (int i = 0, changes = 1 + random.nextInt(5); i < changes; i++) {
        GenericRow row = new GenericRow(table.rowType().getFieldCount());
        row.setField(0, key);
        for (int column = 1; column < row.getFieldCount(); column++) {
          Object value = column < 6 ? (Object) random.nextInt(3) : (Object) random.nextLong(3);
          row.setField(column, random.nextInt(3) == 0 ? null : value);
        }
        RowKind kind = random.nextInt(10) == 0 ? RowKind.DELETE : RowKind.INSERT;
        KeyValue change = new KeyValue().replace(GenericRow.of(key), i, kind, row);
        paimon.add(change);
        weft.add(change);
      }
      assertThat(weft.getResult())
          .extracting(
              KeyValue::key,
              KeyValue::sequenceNumber,
              KeyValue::valueKind,
              kv -> InternalRowUtils.copyInternalRow(kv.value(), table.rowType()))
          .containsExactly(
              paimon.getResult().key(),
              paimon.getResult().sequenceNumber(),
              paimon.getResult().valueKind(),
              paimon.getResult().value());
    }
  }
}
