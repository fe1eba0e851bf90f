package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.postgres.Database;
import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.RandomStream;
import io.weft.sql.testing.Session;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import org.apache.paimon.Snapshot;
import org.apache.paimon.table.FileStoreTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One job per stream, a backfill, compactions and a purge still give the naive join's answer. */
class SeparateJobsPropertyTest {

  private static final int ROUNDS = 12;

  @RegisterExtension final Database db = new Database();
  @RegisterExtension final Lake lake = new Lake();

  private final List<RandomStream> streams = new ArrayList<>();
  private final List<Job> writers = new ArrayList<>();

  @ParameterizedTest
  @CsvSource({"1, false", "2, true"})
  void onPaimon(long seed, boolean writeOnly) throws Exception {
    start(seed, 3, "'bucket' = '2', 'write-only' = '" + writeOnly + "'");
    List<String> history = history("t_full /*+ OPTIONS('weft.sink.backfill' = 'true') */");
    Job compactor = lake.streaming(1).startCall("sys.compact(`table` => 'default.t_full')");
    Changes changes = lake.streaming(2).stream("SELECT * FROM t_full");
    for (int round = 0; round < ROUNDS; round++) {
      changeAll(round);
      compactor.checkpoint();
      if (round == 5) {
        backfill(history);
      }
    }
    assertJoined();
    assertThat(lake.batch().call("sys.weft_purge('default.t_full')")).matches("[1-9]\\d*, 0");
    for (int round = 0; round < 3; round++) {
      // A purge gives up the protection against late events, so only new rows follow it.
      streams.forEach(stream -> stream.addRows(2, /* sent= */ true));
      commitAll();
      compactor.commit();
    }
    List<String> expected = assertJoined();
    changes.job().await(() -> new HashSet<>(changes.fold()).equals(new HashSet<>(expected)));
    assertThat(changes.fold()).containsExactlyInAnyOrderElementsOf(expected);

    assertThat(compactor.restarts()).isZero();
    assertThat(writers.stream().map(Job::restarts)).containsExactly(1, 0, 0);
    FileStoreTable table = lake.table("t_full");
    List<Snapshot> snapshots = new ArrayList<>();
    table.snapshotManager().snapshots().forEachRemaining(snapshots::add);
    assertThat(snapshots)
        .anyMatch(snapshot -> snapshot.commitKind() == Snapshot.CommitKind.COMPACT);
    // Each of the 15 rounds has added at least three files to each bucket.
    assertThat(table.newSnapshotReader().bucketEntries())
        .allMatch(bucket -> bucket.fileCount() < 30);
  }

  @Test
  void onPostgres() {
    start(3, 2, db.options("t_full") + ", 'weft.create-table' = 'true'");
    List<String> history = history("t_full");
    // A row store gives a tie to the later write, which here is the backfill.
    streams.forEach(stream -> stream.avoidTies(true));
    for (int round = 0; round < 6; round++) {
      changeAll(round);
      if (round == 3) {
        backfill(history);
      }
    }
    assertJoined();
  }

  private void start(long seed, int count, String options) {
    Random random = new Random(seed);
    Session session = lake.streaming(2).restarting();
    for (int i = 0; i < count; i++) {
      streams.add(
          new RandomStream(
              session, "s" + i, /* byArrival= */ i == 2, JoinPropertyTest.KEYS, random));
    }
    lake.create(session, JoinPropertyTest.ddl("full", streams, options).replace("2 kb", "1 mb"));
    streams.forEach(stream -> writers.add(session.start(stream.insertInto("t_full"))));
  }

  /** Rows from before the streams began. By the time of the backfill, many are out of date. */
  private List<String> history(String target) {
    streams.forEach(stream -> stream.addRows(20, /* sent= */ false));
    return streams.stream().map(stream -> stream.historyInto(target)).toList();
  }

  private void backfill(List<String> history) {
    lake.batch().start(history.toArray(String[]::new)).awaitEnd();
  }

  private void changeAll(int round) {
    streams.forEach(stream -> stream.change(12));
    if (round == 2) {
      streams.get(0).script().failOnce();
    }
    commitAll();
  }

  private void commitAll() {
    for (int i = 0; i < streams.size(); i++) {
      writers.get(i).await(streams.get(i).script()::isRead);
    }
    // All jobs take a checkpoint before any takes the next, so their compactions meet.
    writers.forEach(Job::checkpoint);
  }

  private List<String> assertJoined() {
    streams.forEach(RandomStream::deliverLate);
    for (int i = 0; i < streams.size(); i++) {
      writers.get(i).commit(streams.get(i).script());
    }
    List<String> expected = JoinPropertyTest.naiveJoin("full", streams);
    assertThat(lake.batch().rows("SELECT * FROM t_full"))
        .containsExactlyInAnyOrderElementsOf(expected);
    return expected;
  }
}
