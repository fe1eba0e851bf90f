package io.weft.cluster;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.flink.util.function.RunnableWithException;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.RowKind;

/**
 * A Paimon warehouse, which the cluster reaches through a trap and the test through Paimon's own
 * API.
 */
record LakeStore(Path warehouse, Trap trap, Pace pace) implements Store {
  /** Before the snapshot's files exist, before it shows, and just after. */
  private static final List<String> COMMIT_STEPS =
      List.of(
          "created \\S*/wide/manifest/manifest-list",
          "rename \\S*/wide/snapshot/snapshot-",
          "created \\S*/wide/snapshot/LATEST");

  @Override
  public String name() {
    return "paimon";
  }

  @Override
  public List<String> catalog() {
    return List.of(
        "CREATE CATALOG lake WITH ('type' = 'weft-paimon', 'warehouse' = 'trapped://%s', 'hadoop-load-default-config' = 'false')"
            .formatted(warehouse),
        "USE CATALOG lake");
  }

  @Override
  public String options(String table) {
    return """
    'bucket' = '%d', 'continuous.discovery-interval' = '%s', 'consumer.expiration-time' = '1 d',
    'snapshot.num-retained.max' = '20'\
    """
        .formatted(table.equals("wide") ? 3 : 2, pace.poll);
  }

  @Override
  public String changelogHint() {
    return "/*+ OPTIONS('consumer-id' = 'totals') */";
  }

  @Override
  public void write(String table, List<Dimension.Row> rows, List<Integer> deleted)
      throws Exception {
    commit(table(table).newBatchWriteBuilder(), rows, deleted, () -> {});
  }

  @Override
  public void overwrite(String table, List<Dimension.Row> rows, RunnableWithException beforeCommit)
      throws Exception {
    commit(table(table).newBatchWriteBuilder().withOverwrite(), rows, List.of(), beforeCommit);
  }

  private static void commit(
      BatchWriteBuilder builder,
      List<Dimension.Row> rows,
      List<Integer> deleted,
      RunnableWithException beforeCommit)
      throws Exception {
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (Dimension.Row row : rows) {
        write.write(
            GenericRow.of(
                row.id(),
                BinaryString.fromString(Dimension.cityOf(row.id())),
                row.credit(),
                BinaryString.fromString(row.note())));
      }
      for (int id : deleted) {
        write.write(GenericRow.ofKind(RowKind.DELETE, id, null, null, null));
      }
      List<CommitMessage> files = write.prepareCommit();
      beforeCommit.run();
      commit.commit(files);
    }
  }

  @Override
  public List<String> joined() throws IOException {
    FileStoreTable wide = table("wide");
    int[] columns = wide.rowType().getFieldIndices(Pipeline.WIDE_COLUMNS);
    int version = wide.rowType().getFieldIndex("ver");
    ReadBuilder read = wide.newReadBuilder();
    List<String> rows = new ArrayList<>();
    try (RecordReader<InternalRow> reader = read.newRead().createReader(read.newScan().plan())) {
      reader.forEachRemaining(row -> {
        if (!row.isNullAt(version)) {
          rows.add(
              Arrays.stream(columns)
                  .mapToObj(at -> row.isNullAt(at) ? "" : Integer.toString(row.getInt(at)))
                  .collect(Collectors.joining(", ")));
        }
      });
    }
    return rows;
  }

  @Override
  public String hold(Work work, Random random) throws IOException {
    switch (work) {
      case FLUSH -> trap.hold("created \\S*/wide/bucket-.*flushWriteBuffer", random.nextInt(2));
      case COMMIT ->
          trap.hold(COMMIT_STEPS.get(random.nextInt(COMMIT_STEPS.size())), random.nextInt(2));
      case LOAD -> trap.hold("open \\S*/customers/bucket-.*TableCopier\\.read", random.nextInt(2));
    }
    return Trap.HELD;
  }

  @Override
  public boolean isHolding() {
    return trap.hasSprung();
  }

  @Override
  public void release() throws IOException {
    trap.clear();
  }

  /** Expires every snapshot that Paimon will part with. */
  void expire(String table) {
    table(table)
        .newExpireSnapshots()
        .config(
            ExpireConfig.builder()
                .snapshotRetainMin(1)
                .snapshotRetainMax(1)
                .snapshotMaxDeletes(Integer.MAX_VALUE / 2)
                .build())
        .expire();
  }

  private FileStoreTable table(String name) {
    return FileStoreTableFactory.create(
        LocalFileIO.create(),
        new org.apache.paimon.fs.Path(warehouse.resolve("default.db").resolve(name).toString()));
  }
}
