package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Prober;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.util.List;
import org.apache.paimon.table.FileStoreTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code ALTER TABLE} on a wide table that has rows, writers and readers. */
class WideAlterTest {

  private static final String DDL =
      """
      CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, status STRING, ov BIGINT, amount INT, pv BIGINT)
      WITH ('weft.join' = 'left', 'bucket' = '1',
        'fields.ov.sequence-group' = 'status', 'fields.pv.sequence-group' = 'amount')
      """;
  private static final String[] ADD_REFUNDS = {
    "ALTER TABLE t ADD (refund INT, rv BIGINT)",
    "ALTER TABLE t SET ('fields.rv.sequence-group' = 'refund')"
  };

  @RegisterExtension final Lake lake = new Lake();

  private static void refuses(Session sql, String statement, String message) {
    assertThatThrownBy(() -> sql.execute(statement), statement).hasStackTraceContaining(message);
  }

  @Test
  void addsRenamesAndDropsOverOldFiles() {
    Session sql =
        lake.batch()
            .execute(
                DDL,
                "INSERT INTO t VALUES (1, 'a', 5, 7, 5), (2, 'b', 5, 8, 5)",
                "CALL sys.create_tag('default.t', 'early')",
                "ALTER TABLE t ADD (note STRING COMMENT 'why' AFTER status, refund INT, seen BOOLEAN)");
    long early = System.currentTimeMillis();
    assertThat(sql.rows("SELECT * FROM t WHERE id = 1"))
        .containsExactly("1, a, null, 5, 7, 5, null, null");
    refuses(sql, "INSERT INTO t (id, refund, seen) VALUES (1, 3, TRUE)", "refund");

    FileStoreTable compactor = lake.table("t");
    sql.execute(
        "ALTER TABLE t SET ('fields. ov .sequence-group' = 'status,note', 'fields.seen.arrival-group' = 'refund', 'weft.join.required' = 'ov')");
    // What Paimon's running compaction job does on meeting a newer file.
    assertThatThrownBy(compactor::copyWithLatestSchema).hasMessageContaining("defined repeatedly");
    sql.execute(
        "ALTER TABLE t RENAME ov TO order_ver",
        "ALTER TABLE t RENAME seen TO refunded",
        "ALTER TABLE t RENAME status TO state",
        "INSERT INTO t (id, state, note, order_ver, refund, refunded) VALUES (1, 'late', 'late', 4, 3, TRUE), (2, 'c', 'new', 5, 4, TRUE)");
    assertThat(sql.rows("SELECT * FROM t"))
        .containsExactly("1, a, null, 5, 7, 5, 3, true", "2, c, new, 5, 8, 5, 4, true");
    assertThat(sql.rows("SHOW CREATE TABLE t").get(0))
        .contains("'fields.order_ver.sequence-group' = 'state,note'", "COMMENT 'why'")
        .contains("'weft.join.required' = 'order_ver'")
        .doesNotContain("CAST", "_weft");

    sql.execute(
        "ALTER TABLE t DROP (amount, pv, note)",
        "ALTER TABLE t ADD (amount INT, pv BIGINT)",
        "ALTER TABLE t SET ('fields.pv.sequence-group' = 'amount')",
        "INSERT INTO t (id, amount, pv) VALUES (1, 9, 1)");
    lake.compact("t");
    assertThat(sql.rows("SELECT * FROM t"))
        .containsExactly("1, a, 5, 3, true, 9, 1", "2, c, 5, 4, true, null, null");
    assertThat(lake.table("t").options().keySet())
        .noneMatch(key -> key.matches(".*_(ov|seen)\\b.*"));

    assertThat(
            sql.rows("SELECT id, state, refund FROM t /*+ OPTIONS('scan.tag-name' = 'early') */"))
        .containsExactly("1, a, null", "2, b, null");
    String then = new java.sql.Timestamp(early).toString();
    assertThat(sql.rows("SELECT * FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '" + then + "'"))
        .containsExactly("1, a, 5, null, null, null, null", "2, b, 5, null, null, null, null");

    refuses(sql, "ALTER TABLE t SET ('fields.pv.sequence-group' = 'amount,state')", "is in both");
    refuses(sql, "ALTER TABLE t RESET ('fields.pv.sequence-group')", "must stay in it");
    refuses(sql, "ALTER TABLE t DROP (state, order_ver)", "is not a list of its groups");
    sql.execute("ALTER TABLE t RESET ('weft.join.required')");
    refuses(sql, "ALTER TABLE t DROP (state, order_ver)", "would hide every row that lacks");
    sql.execute("ALTER TABLE t SET ('weft.join' = 'inner')", "ALTER TABLE t ADD x INT");
    refuses(sql, "ALTER TABLE t SET ('fields.x.arrival-group' = '')", "lacks the group of `x`");
  }

  @Test
  void addsAndRenamesAnAggregatingGroup() {
    String insert = "INSERT INTO t (id, total, n) VALUES (1, 3, 1)";
    Session sql =
        lake.batch()
            .execute(
                DDL,
                "INSERT INTO t VALUES (1, 'a', 5, 7, 5)",
                "ALTER TABLE t ADD (total INT, n INT, top INT)",
                "ALTER TABLE t SET ('fields.n.arrival-group' = 'total', 'fields.total.aggregate-function' = 'sum')",
                insert,
                "ALTER TABLE t RENAME total TO paid",
                "ALTER TABLE t RENAME n TO payments",
                "ALTER TABLE t SET ('weft.sink.add-to-sums' = 'true')",
                insert.replace("total, n", "paid, payments"));
    assertThat(sql.rows("SELECT id, paid, payments FROM t")).containsExactly("1, 6, 1");
    refuses(
        sql,
        "ALTER TABLE t SET ('fields.payments.arrival-group' = 'paid,top')",
        "would miss the rows");
    refuses(sql, "ALTER TABLE t SET ('fields.paid.aggregate-function' = 'max')", "would not fit");
    sql.execute("ALTER TABLE t DROP (paid, payments)");
    assertThat(lake.table("t").options().keySet()).noneMatch(key -> key.contains("aggregate"));
  }

  @Test
  void aWaitingColumnKeepsItsType() {
    String columns =
        "a TIME(3), b TIMESTAMP_LTZ(9), c DECIMAL(30, 4), d VARCHAR(7), e BYTES, f ARRAY<INT>, g MAP<STRING, INT>, h ROW<x INT, `y z` STRING>, i STRING, j FLOAT";
    String group = "'fields.a.sequence-group' = 'b,c,d,e,f,g,h,i,j'";
    lake.batch()
        .execute(
            DDL,
            "ALTER TABLE t ADD (%s, unused INT)".formatted(columns.replace("j FLOAT", "k INT")),
            "ALTER TABLE t RENAME k TO j",
            "ALTER TABLE t MODIFY j FLOAT",
            "ALTER TABLE t DROP unused",
            "ALTER TABLE t SET (%s)".formatted(group),
            DDL.replace("TABLE t", "TABLE u")
                .replace("pv BIGINT", "pv BIGINT, " + columns)
                .replace("WITH (", "WITH (" + group + ", "));
    assertThat(lake.table("t").rowType().asSQLString())
        .isEqualTo(lake.table("u").rowType().asSQLString());
  }

  @Test
  void aWriterThatWasPlannedEarlierLosesNoNewColumn() {
    Session sql = lake.batch().execute(DDL);
    String insert =
        "INSERT INTO t /*+ OPTIONS('full-compaction.delta-commits' = '1') */ (id, status, ov) SELECT * FROM orders";
    Session streaming = lake.streaming(1).restarting();
    Script orders = streaming.script("orders", "id INT, s STRING, v BIGINT", Script.Mode.INSERTS);
    Job job = streaming.start(insert);
    job.commit(orders);

    sql.execute(ADD_REFUNDS)
        .execute(
            "ALTER TABLE t RENAME status TO state",
            "ALTER TABLE t DROP (amount, pv)",
            "INSERT INTO t /*+ OPTIONS('write-only' = 'true') */ (id, refund, rv) VALUES (1, 3, 1)");
    job.commit(orders.insert(1, "a", 1L));
    job.commit(orders.insert(2, "b", 1L));
    assertThat(job.restarts()).isPositive();
    assertThat(sql.rows("SELECT * FROM t")).containsExactly("1, a, 1, 3, 1", "2, b, 1, null, null");
  }

  @Test
  void savepointsAndReadersOutliveANewStreamButNotAReplacedColumn() {
    Session sql =
        lake.batch().execute(DDL.replace("WITH (", "WITH ('sink.operator-uid.suffix' = 'w', "));
    String columns = "id INT, s STRING, v BIGINT";
    Session first = lake.streaming(1);
    Script orders = first.script("orders", columns, Script.Mode.INSERTS);
    String insert = "INSERT INTO t (id, status, ov) SELECT * FROM orders";
    Job writer = first.start(insert);
    writer.commit(orders.insert(1, "a", 1L));
    String query = "SELECT id, status, amount FROM t";
    Changes running =
        lake.streaming(1).stream(
            query + " /*+ OPTIONS('weft.join' = 'left', 'weft.join.required' = 'ov') */");
    Changes stopped = lake.streaming(1).stream(query);
    Prober lookup =
        Prober.leftJoin(
            lake.streaming(1),
            "INT",
            "d.status, d.amount",
            "t /*+ OPTIONS('weft.max-staleness' = '1 ms') */",
            "f.k = d.id");
    lookup.await(1, "a, null");
    running.await(1);
    stopped.await(1);
    String written = writer.stopWithSavepoint(lake.directory());
    String read = stopped.job().stopWithSavepoint(lake.directory());

    sql.execute(ADD_REFUNDS);
    Session second = lake.streaming(1).restarting().set("execution.state-recovery.path", written);
    orders = second.script("orders", columns, Script.Mode.INSERTS).insert(1, "skipped", 9L);
    second.start(insert).commit(orders.insert(1, "b", 2L));
    lake.streaming(1).set("execution.state-recovery.path", read).resume(query, stopped);
    for (Changes changes : List.of(running, stopped)) {
      assertThat(changes.await(3))
          .containsExactly("+I[1, a, null]", "-U[1, a, null]", "+U[1, b, null]");
    }
    lookup.await(1, "b, null");
    read = stopped.job().stopWithSavepoint(lake.directory());

    sql.execute(
        "ALTER TABLE t DROP amount",
        "ALTER TABLE t ADD amount INT",
        "ALTER TABLE t SET ('fields.pv.sequence-group' = 'amount')",
        "INSERT INTO t (id, amount, pv) VALUES (1, 9, 1)");
    lake.streaming(1).set("execution.state-recovery.path", read).resume(query, stopped);
    for (Changes changes : List.of(running, stopped)) {
      assertThatThrownBy(changes.job()::awaitEnd)
          .hasStackTraceContaining("'amount' has been replaced");
    }
    assertThatThrownBy(() -> lookup.await(1, "never"))
        .hasStackTraceContaining("'amount' has been replaced");
  }

  @Test
  void aChangelogFailsWhenItsJoinChanges() {
    Session sql = lake.batch().execute(DDL, "INSERT INTO t (id, status, ov) VALUES (1, 'a', 1)");
    Changes changes = lake.streaming(1).stream("SELECT id, status FROM t");
    changes.await(1);
    sql.execute(
        "ALTER TABLE t SET ('weft.join' = 'inner')",
        "INSERT INTO t (id, status, ov) VALUES (1, 'b', 2)");
    assertThatThrownBy(changes.job()::awaitEnd)
        .hasStackTraceContaining("join now shows other rows");
  }
}
