package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.store.Allowance;
import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.paimon.consumer.Consumer;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Where a Paimon table's changelog starts, and how it resumes. */
class ChangelogPositionsTest {
  private static final int KEYS = 30_000;
  private static final String NOTE = "n".repeat(100);
  private static volatile boolean paced;

  @RegisterExtension final Lake lake = new Lake();
  private FileStoreTable table;

  /** Holds a reader back, so that checkpoints fall inside a commit. */
  public static final class Pace extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    public Integer eval(String note) {
      if (paced) {
        LockSupport.parkNanos(300_000);
      }
      return note.length();
    }
  }

  @BeforeEach
  void createTable() {
    lake.batch()
        .execute(
            """
            CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v INT, note STRING)
            WITH ('weft.changelog' = 'true', 'bucket' = '4', 'write-only' = 'true',
              'consumer.expiration-time' = '1 d')
            """);
    table = lake.table("t");
  }

  private void write(int keys, int value) throws Exception {
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (int id = 0; id < keys; id++) {
        write.write(GenericRow.of(id, value, BinaryString.fromString(NOTE)));
      }
      commit.commit(write.prepareCommit());
    }
  }

  private void expire() {
    table
        .newExpireSnapshots()
        .config(ExpireConfig.builder().snapshotRetainMin(1).snapshotRetainMax(1).build())
        .expire();
  }

  private static String values(String options) {
    return "SELECT v FROM t /*+ OPTIONS(" + options + ") */";
  }

  private Session pacing(int parallelism) {
    Session sql = lake.streaming(parallelism).restarting();
    sql.tables().createTemporarySystemFunction("pace", Pace.class);
    return sql;
  }

  @Test
  void resumesInsideASnapshotAndInsideACommitAndSpills() throws Exception {
    write(KEYS, 1);
    String query = "SELECT id, v, pace(note) FROM t /*+ OPTIONS('weft.cache.memory' = '4 mb') */";
    paced = true;
    Changes changes = pacing(3).stream(query);
    interrupt(changes, query, 0, KEYS, 2);
    write(KEYS, 2);
    paced = true;
    interrupt(changes, query, KEYS, 3 * KEYS, 3);
    assertThat(Allowance.diskUsed()).isPositive();

    Map<Object, String> byKey = new HashMap<>();
    for (Row row : changes.rows()) {
      RowKind kind = row.getKind();
      byKey.merge(row.getField(0), kind.shortString() + row.getField(1), String::concat);
    }
    assertThat(byKey).hasSize(KEYS);
    assertThat(Set.copyOf(byKey.values())).containsExactly("+I1-U1+U2");
    changes.job().cancel();
    Awaitility.await().until(() -> Allowance.memoryUsed() + Allowance.diskUsed() == 0);
  }

  /** Fails the job and then rescales it, both between these counts of changes. */
  private void interrupt(Changes changes, String query, int from, int to, int parallelism) {
    changes.job().await(() -> changes.rows().size() > from);
    changes.job().checkpoint();
    int restarts = changes.job().restarts();
    changes.failOnce();
    changes.job().await(() -> changes.job().restarts() > restarts);
    changes.job().checkpoint();
    String savepoint = changes.job().stopWithSavepoint(lake.directory());
    assertThat(changes.rows().size()).isStrictlyBetween(from, to);
    paced = false;
    pacing(parallelism).set("execution.state-recovery.path", savepoint).resume(query, changes);
    changes.job().await(() -> changes.rows().size() >= to);
    changes.job().checkpoint();
  }

  @Test
  void startsWherePaimonsOptionsSay() throws Exception {
    write(1, 1);
    write(1, 2);
    table.createTag("two");
    long second = table.snapshot(2).timeMillis();
    Awaitility.await().until(() -> System.currentTimeMillis() > second);
    write(1, 3);
    Map<String, String> expected =
        Map.of(
            "'scan.mode' = 'latest'",
            "-U3 +U4",
            "'scan.snapshot-id' = '1'",
            "+I1 -U1 +U2 -U2 +U3 -U3 +U4",
            "'scan.snapshot-id' = '3'",
            "-U2 +U3 -U3 +U4",
            "'scan.mode' = 'from-snapshot-full', 'scan.snapshot-id' = '3'",
            "+I3 -U3 +U4",
            "'scan.tag-name' = 'two'",
            "+I2 -U2 +U3 -U3 +U4",
            "'scan.timestamp-millis' = '" + (second + 1) + "'",
            "-U2 +U3 -U3 +U4");
    List<String> starts = List.copyOf(expected.keySet());
    Changes changes =
        lake.streaming(1).stream(
            IntStream.range(0, starts.size())
                .mapToObj(i ->
                    values(starts.get(i) + ", 'consumer-id' = 'c" + i + "'")
                        .replace("SELECT", "SELECT " + i + ","))
                .collect(Collectors.joining(" UNION ALL ")));
    changes.job().await(() -> table.consumerManager().listAllIds().size() == starts.size());
    write(1, 4);
    changes
        .job()
        .await(() -> changes.all().stream().filter(c -> c.endsWith("4]")).count() == starts.size());

    Map<String, String> seen = new HashMap<>();
    for (Row row : changes.rows()) {
      String change = row.getKind().shortString() + row.getField(1);
      seen.merge(starts.get(row.<Integer>getFieldAs(0)), change, (a, b) -> a + " " + b);
    }
    assertThat(seen).isEqualTo(expected);
  }

  @Test
  void followsAnAddedColumnButNotARollback() throws Exception {
    write(1, 1);
    Changes changes = lake.streaming(1).stream("SELECT v FROM t");
    changes.await(1);
    lake.batch()
        .execute("ALTER TABLE t ADD extra INT FIRST", "INSERT INTO t VALUES (7, 0, 2, 'a')");
    assertThat(changes.await(3)).containsExactly("+I[1]", "-U[1]", "+U[2]");

    table.rollbackTo(1);
    assertThatThrownBy(changes.job()::awaitEnd)
        .hasStackTraceContaining("from snapshot 2: it has expired, or the table was rolled back");
  }

  @Test
  void needsNoReplicaUnderAProducerAndFailsWhenItGoes() {
    Session batch = lake.batch();
    batch.execute(
        "ALTER TABLE t SET ('changelog-producer' = 'lookup', 'write-only' = 'false')",
        "INSERT INTO t VALUES (1, 1, 'a')");
    Changes changes = lake.streaming(1).stream("SELECT v FROM t");
    changes.await(1);
    batch.execute("INSERT INTO t VALUES (1, 2, 'a')");
    assertThat(changes.await(3)).containsExactly("+I[1]", "-U[1]", "+U[2]");
    assertThat(Allowance.memoryUsed()).isZero();

    batch.execute("ALTER TABLE t RESET ('changelog-producer')", "INSERT INTO t VALUES (1, 3, 'a')");
    assertThatThrownBy(changes.job()::awaitEnd)
        .hasStackTraceContaining(
            "the changelog of its 'lookup' producer, whose options have changed");
  }

  @Test
  void expiredPositionFailsAndAConsumerKeepsIt() throws Exception {
    write(1, 1);
    Changes unguarded = lake.streaming(1).stream("SELECT v FROM t");
    unguarded.await(1);
    String savepoint = unguarded.job().stopWithSavepoint(lake.directory());

    String query = values("'consumer-id' = 'c'");
    Changes guarded = lake.streaming(1).stream(query);
    guarded.await(1);
    write(1, 2);
    guarded.await(3);
    guarded
        .job()
        .await(() -> {
          guarded.job().checkpoint();
          return table.consumerManager().minNextSnapshot().orElseThrow() == 2;
        });
    guarded.job().cancel();
    write(1, 3);
    write(1, 4);
    expire();
    assertThat(table.snapshotManager().earliestSnapshotId()).isEqualTo(2);
    assertThat(lake.streaming(1).stream(query).await(4))
        .containsExactly("-U[2]", "+U[3]", "-U[3]", "+U[4]");

    table.consumerManager().resetConsumer("paimon", new Consumer(4));
    assertThat(lake.streaming(1).stream(values("'consumer-id' = 'paimon'")).await(2))
        .containsExactly("-U[3]", "+U[4]");

    Session restored = lake.streaming(1).set("execution.state-recovery.path", savepoint);
    assertThatThrownBy(restored.stream("SELECT v FROM t").job()::awaitEnd)
        .hasStackTraceContaining("Cannot follow default.t from snapshot 1: it has expired");
    assertThatThrownBy(lake.streaming(1).stream(values("'scan.snapshot-id' = '2'")).job()::awaitEnd)
        .hasStackTraceContaining(
            "it needs the rows of snapshot 1, and the table has snapshots 2 to 4");
  }
}
