package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.postgres.Database;
import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Script.Mode;
import io.weft.sql.testing.Session;
import java.util.List;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Small inputs with known answers, on {@code orders LEFT JOIN pay}. Each case has its own key. */
class WideCasesTest {

  static final String WRITE_ORDERS =
      "INSERT INTO wide (id, status, order_ver) SELECT * FROM orders";
  static final String WRITE_PAY = "INSERT INTO wide (id, amount, pay_ver) SELECT * FROM pay";
  static final String ORDERS = "id INT, status STRING, ver BIGINT";
  static final String PAY = "id INT, amount INT, ver BIGINT";

  @RegisterExtension final Database db = new Database();
  @RegisterExtension final Lake lake = new Lake();

  static String wide(String options) {
    return """
    CREATE TABLE wide (
      id INT PRIMARY KEY NOT ENFORCED,
      status STRING, order_ver BIGINT, amount INT, pay_ver BIGINT
    ) WITH (
      'weft.join' = 'left',
      'fields.order_ver.sequence-group' = 'status',
      'fields.pay_ver.sequence-group' = 'amount'
      %s)
    """
        .formatted(options.isEmpty() ? "" : ", " + options);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'bucket' = '2', 'write-only' = 'true'",
        "'full-compaction.delta-commits' = '1'",
        "'bucket' = '1', 'deletion-vectors.enabled' = 'true'"
      })
  void equalsTheJoin(String options) {
    Session sql = lake.create(lake.streaming(2), wide(options));
    Script orders = sql.script("orders", ORDERS, Mode.CDC);
    Script pay = sql.script("pay", PAY, Mode.CDC);
    Job job = sql.start(WRITE_ORDERS, WRITE_PAY);

    pay.insert(1, 7, 1L);
    for (int id : List.of(2, 3, 4, 9, 10)) {
      orders.insert(id, "a", 1L);
      pay.insert(id, 7, 1L);
    }
    orders.insert(5, "a", 2L).insert(7, "a", 1L).insert(8, "a", 1L).insert(90, "z", 1L);
    orders.insert(60, "a", 5L).insert(61, null, 6L).insert(62, "old", 3L);
    orders.insert(63, "old", 3L).insert(63, null, 6L).insert(63, "a", 5L).insert(63, "old", 3L);
    job.commit(orders, pay);

    pay.delete(2, 7, 1L).updateBefore(9, 7, 1L).updateAfter(90, 7, 2L);
    pay.updateBefore(10, 7, 1L);
    orders.delete(3, "a", 1L).delete(4, "a", 1L).delete(5, "a", 9L);
    orders.insert(60, "old", 3L).insert(61, "a", 5L).insert(62, null, 6L);
    orders.updateBefore(8, "a", 1L).updateAfter(8, "b", 1L).updateBefore(7, "a", 1L);
    job.commit(orders, pay);

    pay.updateAfter(10, 9, 1L).insert(3, 8, 2L).insert(4, 8, 2L);
    orders.insert(5, "late", 5L);
    orders.insert(60, null, 6L).insert(61, "old", 3L).insert(62, "a", 5L).insert(60, "a", 5L);
    job.commit(orders, pay);

    orders.insert(4, "b", 2L);
    job.commit(orders);

    // W1, W3, W5 and W7 have no row.
    Session batch = lake.batch();
    assertThat(batch.rows("SELECT * FROM wide"))
        .containsExactlyInAnyOrder(
            "2, a, 1, null, null", // W2
            "4, b, 2, 8, 2", // W4
            "60, null, 6, null, null", // W6
            "61, null, 6, null, null",
            "62, null, 6, null, null",
            "63, null, 6, null, null",
            "8, b, 1, null, null", // W8
            "9, a, 1, null, null", // W9
            "10, a, 1, 9, 1", // A commit parts the -U from its +U, which has the same sequence.
            "90, z, 1, 7, 2");
    assertThat(batch.rows("SELECT COUNT(*) FROM wide")).containsExactly("10");
    assertThat(batch.rows("SELECT amount FROM wide WHERE amount > 0"))
        .containsExactlyInAnyOrder("7", "8", "9");
    assertThat(batch.rows("SELECT id FROM wide WHERE status = 'b' AND amount = 8"))
        .containsExactly("4");
    assertThat(batch.rows("SELECT id FROM wide WHERE status = 'a' AND amount IS NULL"))
        .containsExactlyInAnyOrder("2", "9");
    assertThat(batch.rows("SELECT id FROM wide LIMIT 10")).hasSize(10);
    assertThat(batch.rows("SELECT * FROM wide /*+ OPTIONS('weft.join' = 'full') */ WHERE id < 4"))
        .containsExactlyInAnyOrder(
            "1, null, null, 7, 1", "2, a, 1, null, null", "3, null, null, 8, 2");
  }

  @Test
  void equalsTheJoinOnPostgres() {
    equalsTheJoin(db.options("wide") + ", 'weft.create-table' = 'true'");
    assertThat(db.value("SELECT count(*) FROM wide_joined")).isEqualTo("10");
  }

  /** C2, and that a change outside the projection or the join's answer emits nothing. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "'changelog-producer' = 'none'",
        "'changelog-producer' = 'lookup'",
        "'changelog-producer' = 'full-compaction', 'bucket' = '1'"
      })
  void streamsOnlyVisibleChanges(String options) {
    Session sql = lake.streaming(1).execute(wide(options));
    Script orders = sql.script("orders", ORDERS, Mode.CDC);
    Script pay = sql.script("pay", PAY, Mode.CDC);
    Job job = sql.start(WRITE_ORDERS, WRITE_PAY);
    orders.insert(1, "a", 1L);
    pay.insert(1, 7, 1L).insert(2, 5, 1L);
    job.commit(orders, pay);

    // A batch of one row parts every -U from its +U.
    Changes changes =
        sql.stream("SELECT status, amount FROM wide /*+ OPTIONS('read.batch-size' = '1') */");
    Changes filtered = sql.stream("SELECT id, amount FROM wide WHERE amount = 8 AND id = 1");
    Changes count = sql.stream("SELECT COUNT(*) FROM wide");
    changes.await(1);
    count.await(1);
    filtered.job().checkpoint();
    job.commit(orders.delete(1, "a", 1L));
    job.commit(pay.insert(1, 8, 2L));
    job.commit(orders.insert(1, "b", 2L));
    job.commit(orders.insert(1, "b", 3L));
    job.commit(pay.delete(1, 8, 2L));

    assertThat(changes.await(5))
        .containsExactly("+I[a, 7]", "-D[a, 7]", "+I[b, 8]", "-U[b, 8]", "+U[b, null]");
    assertThat(count.await(3)).startsWith("+I[1]", "-D[1]", "+I[1]");
    assertThat(filtered.await(2)).containsExactly("+I[1, 8]", "-D[1, 8]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'changelog-producer' = 'lookup', 'deletion-vectors.enabled' = 'true'",
        "'changelog-producer' = 'full-compaction'"
      })
  void droppedPartitionAndOverwriteAreChangesThoughTheyHaveNoChangelog(String options) {
    Session sql = lake.streaming(1);
    sql.execute(
        """
        CREATE TABLE t (dt STRING, id INT, a INT, av INT, bv INT, PRIMARY KEY (dt, id) NOT ENFORCED)
        PARTITIONED BY (dt) WITH ('weft.join' = 'left', 'bucket' = '1', %s,
          'fields.av.sequence-group' = 'a', 'fields.bv.sequence-group' = '')
        """
            .formatted(options));
    Script rows = sql.script("src", "dt STRING, id INT, a INT, av INT, bv INT", Mode.INSERTS);
    Job writer = sql.start("INSERT INTO t SELECT * FROM src");
    rows.insert("mon", 1, 10, 1, null).insert("mon", 2, null, null, 1).insert("tue", 3, 30, 1, 1);
    writer.commit(rows.insert("mon", 4, 40, 1, null));
    Changes changes = sql.stream("SELECT id, a FROM t");
    changes.await(3);
    writer.commit(rows.insert("mon", 1, 11, 2, null));
    writer.cancel();

    // The changelog never tells of this row, as no compaction sees it.
    lake.batch()
        .execute(
            "INSERT INTO t /*+ OPTIONS('write-only' = 'true') */ VALUES ('mon', 4, 41, 2, 1)",
            "ALTER TABLE t DROP PARTITION (dt = 'mon')");
    assertThat(changes.await(7)).endsWith("-U[1, 10]", "+U[1, 11]", "-D[1, 11]", "-D[4, 40]");
    assertThat(changes.fold()).containsExactly("3, 30");

    lake.session("paimon", RuntimeExecutionMode.BATCH, 1)
        .execute("INSERT OVERWRITE t SELECT * FROM t");
    lake.batch().execute("INSERT INTO t VALUES ('tue', 3, 31, 2, 1)");
    changes.job().await(() -> changes.fold().equals(List.of("3, 31")));
  }

  /** An arrival group has only stamps to order it, whichever job or subtask wrote them. */
  @Test
  void laterJobsWinInAnArrivalGroup() {
    Session first = lake.streaming(1);
    first.execute(
        """
        CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v STRING)
        WITH ('weft.join' = 'full', 'fields.v.arrival-group' = '', 'bucket' = '2',
          'weft.sink.buffer-size' = '1 b', 'write-only' = 'true')
        """);
    Script rows = first.script("src", "id INT, v STRING", Mode.INSERTS);
    // Every row is a flush, so this job's count ends far above that of the next.
    for (int i = 0; i < 200; i++) {
      rows.insert(i % 4, "first");
    }
    rows.end();
    first.execute("INSERT INTO t SELECT * FROM src");
    lake.streaming(2).execute("INSERT INTO t VALUES (0, 'second'), (1, 'second'), (2, 'second')");
    lake.compact("t");
    lake.batch().execute("INSERT INTO t VALUES (0, 'third')");

    assertThat(lake.batch().rows("SELECT * FROM t"))
        .containsExactlyInAnyOrder("0, third", "1, second", "2, second", "3, first");
  }

  /** W10. */
  @ParameterizedTest
  @ValueSource(strings = {"'weft.join' = 'left'", "'merge-engine' = 'partial-update'"})
  void twoInsertsShareOneWriter(String kind) {
    Session sql = lake.streaming(2).set("execution.checkpointing.interval", "50 ms");
    sql.execute(
        wide("'dynamic-bucket.target-row-num' = '200'").replace("'weft.join' = 'left'", kind));
    Script orders = sql.script("orders", ORDERS, Mode.INSERTS);
    Script pay = sql.script("pay", PAY, Mode.INSERTS);
    Job job = sql.start(WRITE_ORDERS, WRITE_PAY);
    for (int id = 0; id < 1500; id++) {
      orders.insert(id, "a", 1L);
      pay.insert(1499 - id, 7, 1L);
      if (id % 500 == 0) {
        job.commit(orders, pay);
      }
    }
    orders.end();
    pay.end();
    job.awaitEnd();

    assertThat(lake.batch().rows("SELECT COUNT(*), COUNT(status), COUNT(amount) FROM wide"))
        .containsExactly("1500, 1500, 1500");
  }

  /** Paimon alone would let the insert win the tie, as its row has the higher writer counter. */
  @Test
  void deleteWinsItsTieAcrossJobs() {
    Session sql = lake.streaming(1).execute(wide("'bucket' = '1', 'write-only' = 'true'"));
    Script orders = sql.script("orders", ORDERS, Mode.CDC);
    Script pay = sql.script("pay", PAY, Mode.CDC);
    Job ordersJob = sql.start(WRITE_ORDERS);
    Job payJob = sql.start(WRITE_PAY);
    // One checkpoint only: an idle writer is closed, and its successor would count on from the
    // files.
    ordersJob.await(orders.insert(1, "a", 1L).insert(2, "a", 1L)::isRead);
    ordersJob.checkpoint();
    ordersJob.await(() -> lake.table("wide").latestSnapshot().isPresent());
    for (int id = 100; id > 0; id--) {
      pay.insert(id, 7, 1L);
    }
    payJob.commit(pay);
    lake.compact("wide");
    ordersJob.commit(orders.delete(1, "a", 1L));

    assertThat(lake.batch().rows("SELECT * FROM wide")).containsExactly("2, a, 1, 7, 1");
  }

  @Test
  void aFilterDoesNotMakeARepeatedUpdateLookLikeAFall() {
    Session sql = lake.streaming(1);
    sql.execute(wide("").replace("'left'", "'full'"));
    Script pay = sql.script("pay", PAY, Mode.CDC).insert(2, 9, 1L);
    for (int delivery = 0; delivery < 2; delivery++) {
      pay.updateBefore(1, 0, 3L).updateAfter(1, 9, 4L).updateBefore(1, 9, 4L).updateAfter(1, 0, 5L);
      pay.updateBefore(1, 0, 5L).updateAfter(1, 8, 6L).updateBefore(1, 8, 6L).updateAfter(1, 0, 7L);
    }
    pay.end();
    String insert = "INSERT INTO wide (id, amount, pay_ver) SELECT * FROM ";

    sql.start(insert + "pay WHERE amount > 0").awaitEnd();
    assertThat(lake.batch().rows("SELECT id, amount FROM wide")).containsExactly("2, 9");

    sql.script("falling", PAY, Mode.CDC).updateBefore(3, 1, 2L).updateAfter(3, 2, 1L).end();
    assertThatThrownBy(sql.start(insert + "falling")::awaitEnd)
        .rootCause()
        .hasMessageContaining("from (pay_ver=2) to (pay_ver=1)");
  }

  /** W18. */
  @Test
  void groupByBelongsInAnArrivalGroup() {
    Session sql = lake.streaming(1);
    sql.execute(
        wide(""),
        """
        CREATE TABLE sums (id INT PRIMARY KEY NOT ENFORCED, total INT, paid BOOLEAN)
        WITH ('weft.join' = 'full', 'fields.paid.arrival-group' = 'total')
        """);
    Script pay = sql.script("pay", PAY, Mode.CDC);
    Job job = sql.start("INSERT INTO sums SELECT id, SUM(amount), TRUE FROM pay GROUP BY id");
    job.commit(pay.insert(1, 3, 1L).insert(1, 4, 2L).insert(2, 5, 1L));
    job.commit(pay.delete(1, 4, 2L).delete(2, 5, 1L));
    assertThat(lake.batch().rows("SELECT * FROM sums")).containsExactly("1, 3, true");

    Job bySequence =
        sql.start(
            "INSERT INTO wide (id, amount, pay_ver)"
                + " SELECT id, SUM(amount), MAX(ver) FROM pay WHERE amount > 0 GROUP BY id");
    assertThatThrownBy(bySequence::awaitEnd)
        .rootCause()
        .hasMessageContainingAll(
            "Cannot write key (id=1) to default.wide",
            "from (pay_ver=2) to (pay_ver=1)",
            "arrival group");
  }
}
