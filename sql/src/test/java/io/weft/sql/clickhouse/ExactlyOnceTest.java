package io.weft.sql.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.weft.sql.clickhouse.Front.Fault;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Delivery with tokens. Debian's server has none, so a {@link Front} stands in for them. With
 * {@code stores/clickhouse/chdb/run} the same jobs run on a current engine and its own tokens.
 */
class ExactlyOnceTest {
  private static final String CURRENT = System.getProperty("weft.chdb.port");
  private static final String SIGNED =
      "(id Int64, amount Int64, sign Int8) ENGINE = CollapsingMergeTree(sign) ORDER BY id";

  private static Endpoint server;

  @RegisterExtension final Lake lake = new Lake();
  private Front front;

  private record Current(String url, String password) implements Endpoint {}

  @BeforeAll
  static void start(@TempDir Path directory) throws IOException {
    server =
        CURRENT == null
            ? new LocalServer(directory, "secret")
            : new Current("http://127.0.0.1:" + CURRENT, "");
  }

  @AfterAll
  static void stop() {
    if (server instanceof LocalServer local) {
      local.close();
    }
  }

  @BeforeEach
  void open() throws IOException {
    front = new Front(server);
  }

  @AfterEach
  void close() {
    front.close();
  }

  private void create(String table, String definition, int window) {
    if (CURRENT == null) {
      front.mockTokens(window);
    }
    server.create(
        table,
        definition
            + (CURRENT == null ? "" : " SETTINGS non_replicated_deduplication_window = " + window));
  }

  @Test
  void anUpdateIsWrittenOnceThoughItsBatchesAreRetriedAndReplayed() {
    create("t", SIGNED.replace("amount Int64", "name String"), 100);
    String columns = "id BIGINT, name STRING";
    Session session = lake.streaming(1).restarting().execute(front.ddl("t", columns));
    Script changes =
        session
            .script("changes", columns, Script.Mode.CDC)
            .insert(1L, "a")
            .insert(2L, "x")
            .delete(2L, "x");
    Job job = session.start("INSERT INTO t SELECT * FROM changes");
    front.next(Fault.CUT, Fault.LOST_ANSWER);
    job.commit(changes);
    assertThat(server.run("SELECT * FROM t")).containsExactly("1, a, 1");
    assertThat(front.inserts()).hasSize(3).containsOnly(front.inserts().get(0));

    // The checkpoint that the job goes back to holds a batch that the table has.
    changes.updateBefore(1L, "a").updateAfter(1L, "b");
    job.await(changes::isRead);
    job.checkpoint();
    job.await(() -> server.run("SELECT name FROM t WHERE sign = 1").contains("b"));
    changes.failOnce();
    job.await(() -> job.restarts() == 1);
    job.commit(changes);

    assertThat(front.inserts()).hasSize(5).last().isEqualTo(front.inserts().get(3));
    assertThat(server.run("SELECT id, name, sum(sign) AS n FROM t GROUP BY id, name HAVING n != 0"))
        .containsExactly("1, b, 1");
    server.merge("t");
    assertThat(server.run("SELECT * FROM t")).containsExactly("1, b, 1");
  }

  @Test
  void aJoinsChangesAreRefusedWhereTheirOrderMatters() {
    create("t", SIGNED, 100);
    Session session = lake.streaming(1).execute(front.ddl("t", Accounts.COLUMNS));
    new Accounts().declare(session);
    String join = "SELECT a.id, b.amount FROM accounts a JOIN accounts b ON a.amount = b.id";

    assertThatThrownBy(() -> session.explain("INSERT INTO t " + join))
        .hasStackTraceContaining("Use a VersionedCollapsingMergeTree");
    Path plan = lake.directory().resolve("plan.json");
    session.execute("COMPILE PLAN '" + plan + "' FOR INSERT INTO t " + join);
    assertThatThrownBy(() -> session.execute("EXECUTE PLAN '" + plan + "'"))
        .hasStackTraceContaining("Use a VersionedCollapsingMergeTree");
    String once = "SELECT a.x, b.x FROM (VALUES (1), (2)) a(x), (VALUES (3), (4)) b(x)";
    assertThat(
            lake.batch().execute(front.ddl("t", Accounts.COLUMNS)).explain("INSERT INTO t " + once))
        .contains("Join", "WeftWrite");
    assertThat(
            session.explain(
                "INSERT INTO t SELECT amount, SUM(id) FROM (" + join + ") GROUP BY amount"))
        .contains("WeftWrite");
  }

  @Test
  void insertsIntoOneTableHaveUidsOfTheirOwn() {
    create("t", "(id Int64) ENGINE = MergeTree ORDER BY id", 100);
    Session session = lake.streaming(1).execute(front.ddl("t", "id BIGINT"));
    String insert = "INSERT INTO t /*+ OPTIONS(%s) */ VALUES (1)";
    String[] inserts = {
      insert.formatted("'sink.max-retries' = '1'"),
      insert.formatted("'sink.max-retries' = '2'"),
      insert.formatted("'sink.operator-uid.suffix' = 'x'")
    };
    String usual = "weft-clickhouse lake.default.t default.t [] inserts";

    assertThat(session.uids(inserts))
        .filteredOn(uid -> !uid.endsWith(" end"))
        .containsExactlyInAnyOrder(usual, usual + " 2", "Writer_t_x");
    assertThat(session.set("table.exec.uid.generation", "DISABLED").uids(inserts))
        .containsExactlyInAnyOrder("Writer_t_x", "Writer_t_x end");
  }

  @Test
  void sumsHoldThroughFailuresAndRescaling() {
    create("t", SIGNED, 10_000);
    create(
        "v",
        "(id Int64, amount Int64, sign Int8, ver UInt64) ENGINE = VersionedCollapsingMergeTree(sign, ver) PARTITION BY amount ORDER BY id",
        10_000);
    Accounts accounts = new Accounts();
    String savepoint = null;
    for (String parallelism : List.of("3", "2")) {
      Session session = lake.streaming(1).restarting();
      String[] options = {
        "sink.parallelism",
        parallelism,
        "sink.buffer-flush.max-rows",
        "12",
        "sink.max-retries",
        "0",
        "sink.max-partitions",
        "3"
      };
      session.execute(
          front.ddl("t", Accounts.COLUMNS, options), front.ddl("v", Accounts.COLUMNS, options));
      if (savepoint != null) {
        session.set("execution.state-recovery.path", savepoint);
      }
      Script script = accounts.declare(session);
      Job job =
          session.start(
              "INSERT INTO t SELECT * FROM accounts", "INSERT INTO v SELECT * FROM accounts");
      // The job fails halfway through a checkpoint's batches, and again with rows that have none.
      job.commit(script);
      front.next(Fault.NONE, Fault.NONE, Fault.LOST_ANSWER);
      accounts.change(80);
      job.commit(script);
      job.await(() -> job.restarts() > 0);
      accounts.change(40);
      script.failOnce();
      job.await(script::isRead);
      job.commit(script);
      // The savepoint holds these batches too.
      accounts.change(80);
      job.await(script::isRead);
      savepoint = job.stopWithSavepoint(lake.directory());
    }

    for (String table : List.of("t", "v")) {
      assertThat(Accounts.net(server, table)).isEqualTo(accounts.rows());
      server.merge(table);
    }
    assertThat(server.run("SELECT id, amount FROM t ORDER BY id")).isEqualTo(accounts.rows());
    assertThat(server.run("SELECT id, amount FROM v FINAL ORDER BY id")).isEqualTo(accounts.rows());
  }

  @Test
  void boundedInputEndsInTheTableAndNeverTwice() {
    create("t", "(id Int64) ENGINE = MergeTree ORDER BY id", 100);
    String ddl = front.ddl("t", "id BIGINT", "sink.buffer-flush.max-rows", "1");
    String insert = "INSERT INTO t VALUES (1), (1)";
    front.next(Fault.LOST_ANSWER);
    lake.batch().execute(ddl, insert);
    lake.streaming(1).set("execution.checkpointing.interval", "50 ms").execute(ddl, insert);
    assertThat(server.run("SELECT count() FROM t")).containsExactly("4");

    Session session = lake.withoutCheckpoints(1).restarting().execute(ddl);
    Script ids = session.script("ids", "id BIGINT", Script.Mode.INSERTS).insert(2L);
    Job job = session.start("INSERT INTO t SELECT * FROM ids");
    job.await(() -> server.run("SELECT count() FROM t").equals(List.of("5")));
    ids.failOnce();
    assertThatThrownBy(job::awaitEnd)
        .hasStackTraceContaining("the job has restarted with no checkpoints");
    assertThat(server.run("SELECT count() FROM t")).containsExactly("5");
  }

  @Test
  void theWindowMustCoverAllThatCanBeReplayed() {
    create("t", "(id Int64) ENGINE = MergeTree ORDER BY id", 16);
    create("parted", "(id Int64) ENGINE = MergeTree PARTITION BY id ORDER BY id", 16);
    Session session =
        lake.streaming(1).execute(front.ddl("t", "id BIGINT", "sink.buffer-flush.max-rows", "1"));
    Script ids = session.script("ids", "id BIGINT", Script.Mode.INSERTS);
    assertThatThrownBy(() ->
            session.explain(
                "INSERT INTO t /*+ OPTIONS('sink.parallelism' = '2') */ SELECT * FROM ids"))
        .hasStackTraceContaining("it remembers 16 inserted blocks, but needs 32 at parallelism 2")
        .hasStackTraceContaining(
            "ALTER TABLE `default`.`t` MODIFY SETTING non_replicated_deduplication_window = 512");
    assertThatThrownBy(() ->
            session.explain(
                "INSERT INTO t /*+ OPTIONS('table-name' = 'parted') */ SELECT * FROM ids"))
        .hasStackTraceContaining("but needs 1600 at parallelism 1");

    LongStream.range(0, 9).forEach(ids::insert);
    assertThatThrownBy(session.start("INSERT INTO t SELECT * FROM ids")::awaitEnd)
        .hasStackTraceContaining("8 batches of one subtask wait for a checkpoint");
    assertThat(front.inserts()).isEmpty();

    session.set("execution.checkpointing.mode", "AT_LEAST_ONCE");
    assertThatThrownBy(() -> session.explain("INSERT INTO t SELECT * FROM ids"))
        .hasStackTraceContaining(
            "exactly-once delivery needs 'execution.checkpointing.mode' = 'EXACTLY_ONCE'");
  }

  @Test
  void aCurrentEngineTakesItsOwnTypesAndMarker() {
    assumeTrue(CURRENT != null, "Runs with stores/clickhouse/chdb/run.");
    server.create(
        "t",
        """
        (id Int64, ok Bool, day Date32, at DateTime64(6, 'Asia/Tokyo'), huge Int256, wide Decimal(60, 3), low LowCardinality(Nullable(String)),
         four IPv4, six IPv6, tags Map(String, Array(UInt8)), pair Tuple(`a b` Int8, c Decimal(5, 1)), most SimpleAggregateFunction(max, Int32), v UInt64, gone UInt8)
        ENGINE = ReplacingMergeTree(v, gone) ORDER BY id
        """);
    Session session =
        lake.streaming(1)
            .execute(
                front.ddl(
                    "t",
                    """
                    id BIGINT PRIMARY KEY NOT ENFORCED, ok BOOLEAN, `day` DATE, `at` TIMESTAMP(6), huge BIGINT, wide DECIMAL(30, 1), low STRING,
                    four STRING, six STRING, tags MAP<STRING, ARRAY<INT>>, pair ROW<a INT, c INT>, most INT
                    """));
    Script ids =
        session
            .script("ids", "id BIGINT PRIMARY KEY NOT ENFORCED", Script.Mode.CDC)
            .insert(1L)
            .insert(2L);
    Job job =
        session.start(
            """
            INSERT INTO t SELECT id, TRUE, DATE '1901-02-03', TIMESTAMP '1960-01-01 00:00:00.123456', -5, -1.5, CAST(NULL AS STRING),
              '1.2.3.4', '1.2.3.4', MAP['b', ARRAY[1], 'a', ARRAY[2]], ROW(1, 2), 3 FROM ids
            """);
    job.commit(ids);
    job.commit(ids.delete(2L));

    assertThat(server.run("SELECT * EXCEPT (v, gone) FROM t FINAL"))
        .containsExactly(
            "1, true, 1901-02-03, 1960-01-01 00:00:00.123456, -5, -1.5, \\N, 1.2.3.4, ::ffff:1.2.3.4, {'a':[2],'b':[1]}, (1,2), 3");
  }
}
