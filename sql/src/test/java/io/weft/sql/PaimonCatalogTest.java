package io.weft.sql;

import static io.weft.sql.WideCasesTest.ORDERS;
import static io.weft.sql.WideCasesTest.PAY;
import static io.weft.sql.WideCasesTest.WRITE_ORDERS;
import static io.weft.sql.WideCasesTest.WRITE_PAY;
import static io.weft.sql.WideCasesTest.wide;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Script.Mode;
import io.weft.sql.testing.Session;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What works in Paimon's catalog keeps working, on a warehouse that Paimon's catalog made. */
class PaimonCatalogTest {

  @RegisterExtension final Lake lake = new Lake();

  private Session paimon(RuntimeExecutionMode mode) {
    return lake.session("paimon", mode, 1);
  }

  @Test
  void plainTablesKeepTheirStatements() {
    paimon(RuntimeExecutionMode.BATCH)
        .execute(
            """
            CREATE TABLE t (id INT, dt STRING, n INT, PRIMARY KEY (id, dt) NOT ENFORCED)
            PARTITIONED BY (dt) WITH ('bucket' = '1', 'merge-engine' = 'partial-update',
                                      'partial-update.remove-record-on-delete' = 'true')
            """,
            "INSERT INTO t VALUES (1, 'mon', 1), (2, 'mon', 2), (3, 'tue', 3), (4, 'wed', 4)");

    Session sql = lake.batch();
    sql.execute(
        "CALL sys.create_tag(`table` => 'default.t', tag => 'first')",
        "UPDATE t SET n = 10 WHERE id = 1",
        "DELETE FROM t WHERE n = 2",
        "DELETE FROM t WHERE dt = 'wed'",
        "INSERT OVERWRITE t PARTITION (dt = 'tue') VALUES (5, 5)",
        "ALTER TABLE t RENAME n TO m",
        "ALTER TABLE t ADD note STRING",
        "CREATE TABLE copied AS SELECT * FROM t WHERE dt = 'mon'",
        "CREATE TABLE alike LIKE t (EXCLUDING OPTIONS)",
        "CREATE TEMPORARY VIEW v AS SELECT id, m FROM t");

    assertThat(sql.rows("SELECT * FROM v")).containsExactlyInAnyOrder("1, 10", "5, 5");
    assertThat(sql.rows("SELECT * FROM copied")).containsExactly("1, mon, 10, null");
    assertThat(sql.rows("SHOW PARTITIONS t")).containsExactlyInAnyOrder("dt=mon", "dt=tue");
    assertThat(sql.rows("SELECT tag_name FROM t$tags")).containsExactly("first");
    assertThat(sql.rows("SELECT COUNT(*) FROM t /*+ OPTIONS('scan.tag-name' = 'first') */"))
        .containsExactly("4");
    // The connector is shown, but not stored.
    assertThat(sql.rows("SHOW CREATE TABLE alike").get(0))
        .isEqualTo(
            paimon(RuntimeExecutionMode.BATCH)
                .rows("SHOW CREATE TABLE alike")
                .get(0)
                .replace("WITH (", "WITH (\n  'connector' = 'weft-paimon',"));
    assertThat(sql.execute("TRUNCATE TABLE t").rows("SELECT * FROM t")).isEmpty();
  }

  @Test
  void wideTablesHaveTimeTravelSystemTablesAndCopies() {
    Session sql = lake.batch().set("table.local-time-zone", "UTC");
    sql.execute(
        wide("'bucket' = '1'"),
        "INSERT INTO wide (id, amount, pay_ver) VALUES (1, 7, 1), (2, 8, 1)",
        "INSERT INTO wide (id, status, order_ver) VALUES (1, 'a', 1)");
    String then =
        DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSS")
            .withZone(ZoneOffset.UTC)
            .format(Instant.ofEpochMilli(lake.table("wide").snapshot(2).timeMillis()));
    sql.execute(
        "INSERT INTO wide (id, status, order_ver) VALUES (1, 'b', 2)",
        """
        CREATE TABLE copied (PRIMARY KEY (id) NOT ENFORCED)
        WITH ('weft.join' = 'inner', 'fields.order_ver.sequence-group' = 'status',
              'fields.pay_ver.arrival-group' = 'amount')
        AS SELECT * FROM wide
        """,
        "CREATE TABLE alike LIKE wide (EXCLUDING OPTIONS)");

    assertThat(sql.rows("SELECT * FROM wide FOR SYSTEM_TIME AS OF TIMESTAMP '" + then + "'"))
        .containsExactly("1, a, 1, 7, 1");
    assertThat(sql.rows("SELECT * FROM copied")).containsExactly("1, b, 2, 7, 1");
    assertThat(sql.rows("SELECT COUNT(*) FROM wide$snapshots")).containsExactly("3");
    assertThat(lake.table("alike").rowType().getFieldCount()).isEqualTo(5);
    assertThat(
            paimon(RuntimeExecutionMode.BATCH)
                .rows("SELECT id, status, amount FROM wide WHERE order_ver IS NOT NULL"))
        .containsExactly("1, b, 7");
  }

  /** Flink refuses a savepoint that holds state for an operator which the new job lacks. */
  @Test
  void savepointOfPaimonsCatalogRestores() {
    lake.batch()
        .execute(
            "CREATE TABLE log (id INT, n INT)",
            """
            CREATE TABLE sums (id INT PRIMARY KEY NOT ENFORCED, n INT, v INT)
            WITH ('merge-engine' = 'partial-update', 'fields.v.sequence-group' = 'n',
                  'fields.n.aggregate-function' = 'sum')
            """,
            "INSERT INTO log VALUES (1, 1)");
    String insert = "INSERT INTO sums SELECT id, n, n FROM log WHERE n > 0";
    Job before = paimon(RuntimeExecutionMode.STREAMING).start(insert);
    commitUntilRecords(before, 1);
    String savepoint = before.stopWithSavepoint(lake.directory());
    lake.batch().execute("INSERT INTO log VALUES (1, 10)");

    Job after = lake.streaming(1).set("execution.state-recovery.path", savepoint).start(insert);
    commitUntilRecords(after, 2);

    assertThat(lake.batch().rows("SELECT n FROM sums")).containsExactly("11");
  }

  private void commitUntilRecords(Job job, long records) {
    job.await(() -> {
      job.commit();
      return lake.table("sums")
          .latestSnapshot()
          .filter(s -> s.totalRecordCount() >= records)
          .isPresent();
    });
  }

  @Test
  void plainPartialUpdateKeepsPaimonsRules() {
    String plain = "'merge-engine' = 'partial-update'";
    Session sql =
        lake.streaming(2).execute(wide("'bucket' = '2'").replace("'weft.join' = 'left'", plain));
    sql.script("orders", ORDERS, Mode.INSERTS).insert(1, "a", 2L).insert(1, "old", 1L).end();
    sql.script("pay", PAY, Mode.CDC).insert(1, 7, 1L).insert(2, 8, 1L).delete(1, 7, 1L).end();

    assertThatThrownBy(() -> sql.explain(WRITE_ORDERS, WRITE_PAY))
        .hasMessageContaining("Set 'table.exec.sink.upsert-materialize' to 'NONE'");
    sql.set("table.exec.sink.upsert-materialize", "NONE");
    assertThat(
            sql.explain(
                WRITE_ORDERS,
                WRITE_PAY.replace("wide", "wide /*+ OPTIONS('write-only' = 'true') */")))
        .contains("Writer : wide", "Writer(write-only) : wide");

    // The second insert runs with another parallelism than the first.
    sql.start(
            WRITE_ORDERS,
            "INSERT INTO wide (id, amount, pay_ver) SELECT id, MAX(amount), MAX(ver) FROM pay GROUP BY id")
        .awaitEnd();
    assertThat(lake.batch().rows("SELECT * FROM wide"))
        .containsExactlyInAnyOrder("1, a, 2, null, 1", "2, null, null, 8, 1");
  }
}
