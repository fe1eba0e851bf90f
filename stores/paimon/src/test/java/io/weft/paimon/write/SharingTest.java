package io.weft.paimon.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.paimon.WideLayout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.flink.sink.Committable;
import org.apache.paimon.flink.sink.Committer;
import org.apache.paimon.flink.sink.state.MemoryBackendStateStore;
import org.apache.paimon.flink.sink.state.StateStore;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The races between jobs on one table, step by step. */
class SharingTest {

  @TempDir Path directory;

  private FileStoreTable table;
  private long version;

  private void create(String bucket) throws Exception {
    Schema declared =
        Schema.newBuilder()
            .column("id", DataTypes.INT())
            .column("a", DataTypes.INT())
            .column("v", DataTypes.BIGINT())
            .primaryKey("id")
            .option("weft.join", "full")
            .option("fields.v.sequence-group", "a")
            .option("bucket", bucket)
            .build();
    try (Catalog catalog =
        CatalogFactory.createCatalog(
            CatalogContext.create(new org.apache.paimon.fs.Path(directory.toUri())))) {
      Identifier name = Identifier.create("db", "t");
      catalog.createDatabase("db", true);
      catalog.createTable(name, WideLayout.store("db.t", declared), false);
      table = MergingTable.of((FileStoreTable) catalog.getTable(name));
    }
  }

  /** A job whose checkpoints and commits the test takes by hand. */
  private final class Writer implements AutoCloseable {
    final TableWriteImpl<?> write;
    final TableCommitImpl commit;
    final List<ManifestCommittable> pending = new ArrayList<>();
    long checkpoint;

    Writer(String user) {
      write = table.newWrite(user);
      commit = table.newCommit(user).ignoreEmptyCommit(false);
    }

    /** A null value deletes. */
    Writer put(int id, Integer value) throws Exception {
      version++;
      write.write(GenericRow.of(id, value, value == null ? null : version, version, version), 0);
      return this;
    }

    List<CommitMessage> prepare() throws Exception {
      List<CommitMessage> messages = write.prepareCommit(true, ++checkpoint);
      pending.add(new ManifestCommittable(checkpoint, null, messages));
      return messages;
    }

    void commitPending() {
      commit.commitMultiple(pending, false);
      pending.clear();
    }

    void commit() throws Exception {
      prepare();
      commitPending();
    }

    @Override
    public void close() throws Exception {
      write.close();
      commit.close();
    }
  }

  private Map<Integer, Integer> stored() throws IOException {
    Map<Integer, Integer> rows = new HashMap<>();
    table
        .newRead()
        .createReader(table.newSnapshotReader().read())
        .forEachRemaining(row ->
            assertThat(rows.put(row.getInt(0), row.isNullAt(1) ? -1 : row.getInt(1))).isNull());
    return rows;
  }

  @Test
  void overtakenCompactionsAreDroppedAndTheirFilesDeleted() throws Exception {
    create("1");
    Random random = new Random(1);
    Map<Integer, Integer> expected = new HashMap<>();
    Set<String> compacted = new HashSet<>();
    try (Writer one = new Writer("one");
        Writer two = new Writer("two")) {
      for (int step = 0; step < 60; step++) {
        Writer writer = random.nextBoolean() ? one : two;
        int id = random.nextInt(8);
        expected.put(id, step);
        writer.put(id, step).prepare();
        Commits.messages(writer.pending.get(writer.pending.size() - 1))
            .forEach(
                m -> m.compactIncrement().compactAfter().forEach(f -> compacted.add(f.fileName())));
        if (random.nextInt(3) > 0) {
          writer.commitPending();
        }
      }
      for (Writer writer : List.of(one, two)) {
        writer.commitPending();
        for (int i = 0; i < 4; i++) {
          writer.commit();
        }
      }
    }
    assertThat(stored()).isEqualTo(expected);
    assertThat(table.store().newScan().plan().files(FileKind.ADD)).hasSizeLessThan(8);

    Commits commits = new Commits(table);
    Set<String> committed = new HashSet<>();
    for (long id = 1; id <= commits.latest(); id++) {
      commits.changes(commits.find(id)).forEach(entry -> committed.add(entry.fileName()));
    }
    assertThat(compacted).as("some were dropped").anyMatch(file -> !committed.contains(file));
    try (Stream<Path> files = Files.list(directory.resolve("db.db/t/bucket-0"))) {
      assertThat(files.map(file -> file.getFileName().toString()))
          .containsExactlyInAnyOrderElementsOf(committed);
    }
  }

  @Test
  void purgeKeepsWhatIsWrittenMeanwhileAndYieldsToACompaction() throws Exception {
    create("1");
    Purge purge = new Purge(table);
    try (Writer writer = new Writer("live")) {
      writer.put(1, 1).put(2, null).put(3, null).commit();
      List<Purge.Rewrite> rewrites = rewrites(purge);
      writer.put(2, 22).put(1, null).commit();
      writer.write.compact(BinaryRow.EMPTY_ROW, 0, true);
      writer.prepare();
      assertThat(purge.commit(rewrites)).isEqualTo(new Purge.Result(2, 0));
      writer.commitPending();
      assertThat(stored()).isEqualTo(Map.of(1, -1, 2, 22));

      rewrites = rewrites(purge);
      writer.write.compact(BinaryRow.EMPTY_ROW, 0, true);
      writer.commit();
      assertThat(purge.commit(rewrites)).isEqualTo(new Purge.Result(0, 1));
      assertThat(purge.commit(rewrites(purge))).isEqualTo(new Purge.Result(1, 0));
      assertThat(stored()).isEqualTo(Map.of(2, 22));
    }
  }

  private static List<Purge.Rewrite> rewrites(Purge purge) throws Exception {
    List<Purge.Rewrite> rewrites = new ArrayList<>();
    for (DataSplit split : purge.splits(Map.of())) {
      rewrites.add(purge.rewrite(split));
    }
    return rewrites;
  }

  @Test
  void aRivalAfterTheCheckpointStopsTheCommitAndItsRecovery() throws Exception {
    create("-1");
    StateStore state = new MemoryBackendStateStore();
    try (Writer job = new Writer("job");
        Writer rival = new Writer("rival")) {
      var committer = start(state, List.of());
      List<ManifestCommittable> checkpointed = checkpoint(committer, job.put(1, 1));
      rival.put(2, 2).commit();
      assertThatThrownBy(() -> committer.commit(checkpointed))
          .hasMessageContaining("two jobs on dynamic buckets would store keys twice");
      committer.close();
      assertThatThrownBy(() -> start(state, checkpointed))
          .isInstanceOf(SuppressRestartsException.class);
      assertThat(stored()).isEqualTo(Map.of(2, 2));
    }
  }

  @Test
  void aTruncationAfterTheCheckpointTakesItsRows() throws Exception {
    create("-1");
    StateStore state = new MemoryBackendStateStore();
    try (Writer job = new Writer("job");
        TableCommitImpl truncation = table.newCommit("truncation")) {
      job.put(1, 1).commit();
      var committer = start(state, List.of());
      List<ManifestCommittable> checkpointed = checkpoint(committer, job.put(1, 2));
      truncation.truncateTable();
      assertThatThrownBy(() -> committer.commit(checkpointed)).hasMessageContaining("truncated");
      committer.close();
      start(state, checkpointed).close();
      assertThat(stored()).isEmpty();
    }
  }

  private Committer<Committable, ManifestCommittable> start(
      StateStore state, List<ManifestCommittable> restored) throws IOException {
    var committer =
        GuardedCommitter.around(null, table)
            .create(Committer.createContext("job", null, true, !restored.isEmpty(), state, 1, 0));
    committer.filterAndCommit(restored, true, false);
    return committer;
  }

  private static List<ManifestCommittable> checkpoint(
      Committer<Committable, ManifestCommittable> committer, Writer writer) throws Exception {
    List<Committable> messages =
        writer.prepare().stream().map(m -> new Committable(writer.checkpoint, m)).toList();
    ManifestCommittable all = committer.combine(writer.checkpoint, 0, messages);
    committer.snapshotState();
    return List.of(all);
  }
}
