package io.weft.sql.hologres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.postgres.Database;
import io.weft.postgres.Relay;
import io.weft.postgres.hologres.StandIn;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Prober;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Jobs on {@code weft-hologres}. The stand-in also checks the shape of all that they send. */
class HologresJobsTest {
  private static final String SECRET = "s3cr3t";
  private static final String UPDATES = "'mutateType' = 'insertOrUpdate', ";

  @RegisterExtension final Database db = new Database();
  @RegisterExtension final StandIn hologres = new StandIn(db);
  @RegisterExtension final Lake lake = new Lake();

  @Test
  void aPartitionedWideTableIsCreatedWrittenAndLookedUp() {
    Session sql = lake.streaming(1);
    lake.create(
        sql,
        """
        CREATE TABLE wide (shop STRING, id INT, status STRING, epoch STRING, ver DECIMAL(3, 1), tags ARRAY<STRING>, paid TIMESTAMP_LTZ(3),
          PRIMARY KEY (id, shop) NOT ENFORCED) PARTITIONED BY (shop)
        WITH (%s, 'weft.join' = 'left', 'weft.create-table' = 'true', 'ignoreDelete' = 'false',
          'fields.epoch,ver.sequence-group' = 'status', 'fields.paid.sequence-group' = 'tags')
        """
            .formatted(hologres.options("wide")));
    Script orders =
        sql.script(
            "orders", "shop STRING, id INT, status STRING, epoch STRING, ver INT", Script.Mode.CDC);
    Script pay = sql.script("pay", "shop STRING, id INT, tag STRING", Script.Mode.INSERTS);
    Job job =
        sql.start(
            "INSERT INTO wide (shop, id, status, epoch, ver) SELECT shop, id, status, epoch, CAST(ver AS DECIMAL(3, 1)) FROM orders",
            "INSERT INTO wide (shop, id, tags, paid) SELECT shop, id, ARRAY[tag], TO_TIMESTAMP_LTZ(-1000, 3) FROM pay");
    job.commit(pay.insert("Bo's", 1, "x").insert("Bo's", 2, "orphan").insert("a\\b", 3, "y"));
    orders.insert("Bo's", 1, "new", "", -99).insert("a\\b", 3, "new", "2", 1);
    job.commit(orders.insert("c", 1, "new", "1", 5).insert("c", 4, "new", "1", 5));
    orders.insert("a\\b", 3, "late", "1", 9).delete("c", 1, "new", "1", 5);
    job.commit(orders.insert("c", 4, "closed", "2", 0));
    job.commit(orders.insert("c", 1, "late", "1", 4));

    assertThat(db.rows("SELECT shop, id, status, tags FROM wide_joined"))
        .containsExactlyInAnyOrder("Bo's, 1, new, {x}", "a\\b, 3, new, {y}", "c, 4, closed, null");
    assertThat(db.rows("SELECT * FROM hg_properties"))
        .containsExactly("wide, orientation, row,column");
    Prober prober =
        Prober.leftJoin(
            lake.streaming(1),
            "STRING",
            "d.tags[1], d.id",
            "wide",
            "d.shop = SPLIT_INDEX(f.k, '/', 0) AND d.id = CAST(SPLIT_INDEX(f.k, '/', 1) AS INT) AND d.status <> 'closed'");
    assertThat(List.of("Bo's/1", "a\\b/3", "Bo's/2", "c/1", "c/4", "none/1"))
        .flatMap(prober::probe)
        .containsExactly("x, 1", "y, 3", "null, null", "null, null", "null, null", "null, null");
    job.commit(orders.insert("none", 1, "new", "1", 1));
    assertThat(prober.probe("none/1")).containsExactly("null, 1");
    assertThat(hologres.statements())
        .anyMatch(sent -> sent.matches("SELECT .*\\.\"wide_c\" WHERE .* IN \\(SELECT unnest.*"))
        .noneMatch(sent -> sent.matches("INSERT INTO \\S*\"wide\" .*"));
  }

  @Test
  void takenOverSinksKeepTheirRules() {
    Session sql = lake.streaming(1);
    Script src =
        sql.script(
            "src",
            "dt INT, id INT, a STRING, ver BIGINT, PRIMARY KEY (dt, id) NOT ENFORCED",
            Script.Mode.CDC);
    List<String> tables = List.of("guarded", "cleared", "first", "replaced");
    List<String> options =
        List.of(
            UPDATES
                + "'ignoredelete' = 'false', 'check-and-put.column' = 'ver', 'check-and-put.operator' = 'GREATER_OR_EQUAL', 'createPartTable' = 'true'",
            "'sink.on-conflict-action' = 'INSERT_OR_UPDATE', 'sink.delete-strategy' = 'NON_PK_FIELD_TO_NULL'",
            "'mutatetype' = 'insertorignore', 'sink.ignore-delete' = 'true', 'jdbcWriteBatchSize' = '1', 'jdbcWriteBatchTotalByteSize' = '20971520'",
            "'MUTATETYPE' = 'insertOrReplace', 'sink.delete-strategy' = 'DELETE_ROW_ON_PK', 'connectionSize' = '1'");
    for (int i = 0; i < tables.size(); i++) {
      db.execute(
          """
          CREATE TABLE %1$s (dt int, id int, a text, ver bigint, other text DEFAULT 'default', PRIMARY KEY (dt, id)) PARTITION BY LIST (dt);
          CREATE TABLE %1$s_both PARTITION OF %1$s FOR VALUES IN (-1, 7);
          INSERT INTO %1$s VALUES (7, 1, 'old', NULL, 'kept'), (-1, 2, 'old', 5, 'kept'), (7, 3, 'old', 5, 'kept'), (7, 4, 'old', 5, 'kept')
          """
              .formatted(tables.get(i)));
      sql.execute(
          "CREATE TEMPORARY TABLE `%s` (dt INT, id INT, a STRING, ver BIGINT, PRIMARY KEY (dt, id) NOT ENFORCED) WITH (%s, %s)"
              .formatted(tables.get(i), hologres.options(tables.get(i)), options.get(i)));
    }
    Job job =
        sql.start(
            tables.stream()
                .map(t -> "INSERT INTO `" + t + "` SELECT * FROM src")
                .toArray(String[]::new));

    src.insert(7, 1, "new", Long.MIN_VALUE).insert(-1, 2, "late", 4L);
    job.commit(
        src.delete(7, 3, "old", 5L).delete(7, 4, "late", 4L).delete(8, 5, "no partition", 1L));

    String rows = "SELECT id, a, other FROM %s ORDER BY id";
    assertThat(db.rows(rows.formatted("guarded")))
        .containsExactly("1, new, kept", "2, old, kept", "4, old, kept");
    assertThat(db.rows(rows.formatted("cleared")))
        .containsExactly("1, new, kept", "2, late, kept", "3, null, kept", "4, null, kept");
    assertThat(db.rows(rows.formatted("first")))
        .containsExactly("1, old, kept", "2, old, kept", "3, old, kept", "4, old, kept");
    assertThat(db.rows(rows.formatted("replaced")))
        .containsExactly("1, new, default", "2, late, default");

    src.insert(9, 6, "new", 1L);
    assertThatThrownBy(job::awaitEnd)
        .hasStackTraceContaining("Cannot write key (dt=9, id=6)")
        .hasStackTraceContaining(
            "in column `dt`, no partition takes 9. Create it, or set 'sink.create-missing-partition'");
  }

  /** W17, on a server where each statement commits by itself. */
  @Test
  void aBatchThatSeemedLostNeverOvertakesItsSuccessor() throws Exception {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, a text)");
    Session sql = lake.streaming(1);
    Script src = sql.script("src", "id INT PRIMARY KEY NOT ENFORCED, a STRING", Script.Mode.CDC);
    sql.execute(
        "CREATE TEMPORARY TABLE t (id INT PRIMARY KEY NOT ENFORCED, a STRING) WITH (%s, %s 'ignoreDelete' = 'false')"
            .formatted(hologres.options("t"), UPDATES));
    Job job = sql.start("INSERT INTO t SELECT * FROM src");
    job.commit(src.insert(2, "stays"));
    Relay.Delay first = hologres.relay().delay("delayed");

    src.insert(1, "delayed");
    job.await(first::isCaught);
    job.commit(src.delete(1, "delayed"));
    first.deliver();

    assertThat(db.rows("SELECT * FROM t")).containsExactly("2, stays");
    assertThat(job.restarts()).isZero();
    assertThat(hologres.statements()).anyMatch(sent -> sent.matches("DELETE .* = ANY.*"));
  }

  @Test
  void rowsAreAppendedWithoutAKeyAndScannedByShard() {
    db.execute("CREATE TABLE t (id int, hg_shard_id int GENERATED ALWAYS AS (id % 5) STORED)");
    Session sql =
        lake.session("weft-paimon", RuntimeExecutionMode.BATCH, 2)
            .execute(
                "CREATE TEMPORARY TABLE t (id INT) WITH (%s, 'scan.parallelism' = '2', 'binlog' = 'true', 'jdbcScanFetchSize' = '2', 'sink.delivery-guarantee' = 'at-least-once')"
                    .formatted(hologres.options("t")),
                "INSERT INTO t VALUES (0), (1), (2), (3), (4), (5), (6)");

    assertThat(sql.rows("SELECT id FROM t"))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, 7).mapToObj(Integer::toString).toList());
    assertThat(hologres.statements())
        .filteredOn(sent -> sent.contains("WHERE hg_shard_id"))
        .hasSize(2);
  }

  /** This module has no holo-client, so its other tests show that nothing else needs it. */
  @Test
  void aStreamNamesTheClientThatItLacks() {
    Session sql =
        lake.streaming(1)
            .execute(
                "CREATE TEMPORARY TABLE t (id INT) WITH (%s)".formatted(hologres.options("t")));

    assertThatThrownBy(() -> sql.rows("SELECT id FROM t"))
        .hasStackTraceContaining(
            "Cannot read the binlog of t without holo-client. Add com.alibaba.hologres:holo-client:2.5.8");
  }

  @Test
  void noPlanOrRefusalShowsThePassword() {
    Session sql =
        lake.streaming(1)
            .execute(
                "CREATE TEMPORARY TABLE t (id INT, a INT, PRIMARY KEY (id, a) NOT ENFORCED) PARTITIONED BY (id, a) WITH (%s, %s 'PassWord' = '%s')"
                    .formatted(hologres.options("t"), UPDATES, SECRET));
    String insert = "INSERT INTO t /*+ OPTIONS(%s) */ VALUES (1, 2)";

    assertThat(sql.explain(insert.formatted("'ignoreDelete' = 'true'"))).doesNotContain(SECRET);
    for (String[] refused :
        new String[][] {
          {"'async' = 'true'", "Set 'sink.delete-strategy' to"},
          {"'password' = 'another'", "Cannot use 'PassWord' on"},
          {"'ignoreDelete' = 'true', 'weft.create-table' = 'true'", "no partitions of partitions"},
          {"'ignoreDelete' = 'true', 'weft.cahce' = 'full'", "Did you mean 'weft.cache'?"}
        }) {
      assertThat(
              ExceptionUtils.stringifyException(
                  catchThrowable(() -> sql.explain(insert.formatted(refused[0])))))
          .contains(refused[1])
          .doesNotContain(SECRET);
    }
  }
}
