package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.api.Changelog;
import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Cluster;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.paimon.fs.Path;
import org.apache.paimon.table.FileStoreTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Changelogs of Paimon tables that have no producer. */
class ChangelogCasesTest {
  private static final String TABLE =
      """
      CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v INT, note STRING)
      WITH ('weft.changelog' = 'true', 'bucket' = '2')
      """;

  @RegisterExtension final Lake lake = new Lake();

  /** C1, C3 and C4. */
  @Test
  void emitsOneNetChangeOfWhatTheQueryShows() {
    Session sql = lake.streaming(1).execute(TABLE);
    Script rows =
        sql.script(
            "src", "id INT PRIMARY KEY NOT ENFORCED, v INT, note STRING", Script.Mode.UPSERTS);
    Job writer = sql.start("INSERT INTO t SELECT * FROM src");
    Changes values = sql.stream("SELECT v FROM t");
    Changes fives = sql.stream("SELECT id, v FROM t WHERE v = 5");
    writer.commit(rows.insert(1, 4, "a"));
    values.await(1);
    fives.job().checkpoint();
    writer.commit(rows.updateAfter(1, 9, "a").updateAfter(1, 5, "a"));
    writer.commit(rows.updateAfter(1, 5, "a"));
    writer.commit(rows.updateAfter(1, 5, "b"));
    writer.commit(rows.delete(1, null, null));
    writer.commit(rows.insert(1, 5, "c"));
    writer.commit(rows.updateAfter(1, 6, "c"));

    assertThat(values.await(7))
        .containsExactly("+I[4]", "-U[4]", "+U[5]", "-D[5]", "+I[5]", "-U[5]", "+U[6]");
    assertThat(fives.await(4)).containsExactly("+I[1, 5]", "-D[1, 5]", "+I[1, 5]", "-D[1, 5]");
  }

  @Test
  void plansNoChangelogNormalizeAndRefusesWhatItCannotHonour() {
    Session sql = lake.streaming(1).execute(TABLE, "CREATE TABLE log (v INT)");
    String query = "SELECT note, SUM(v) FROM t %s GROUP BY note";
    assertThat(sql.tables().explainSql(query.formatted(""))).doesNotContain("ChangelogNormalize");
    assertThat(
            sql.tables().explainSql(query.formatted("/*+ OPTIONS('weft.changelog' = 'false') */")))
        .contains("ChangelogNormalize");

    Map.of(
            "CREATE TABLE a (v INT) WITH ('weft.changelog' = 'true')",
            "'weft.changelog' on default.a: it has no primary key",
            "SELECT * FROM log /*+ OPTIONS('weft.changelog' = 'true') */",
            "'weft.changelog' on default.log: it has no primary key",
            "SELECT * FROM t /*+ OPTIONS('scan.mode' = 'compacted-full') */",
            "as a changelog with 'scan.mode' = 'compacted-full'",
            "SELECT * FROM t /*+ OPTIONS('scan.bounded.watermark' = '1') */",
            "as a changelog with 'scan.bounded.watermark' = '1'",
            "SELECT * FROM t /*+ OPTIONS('consumer-id' = 'c') */",
            "Set 'consumer.expiration-time' on the table")
        .forEach((statement, message) ->
            assertThatThrownBy(() -> sql.execute(statement)).hasStackTraceContaining(message));
  }

  @Test
  void rescaledBucketsEmitOnlyWhatDiffersAndKeepTheSavepoint() {
    Session batch = lake.batch().execute(TABLE);
    batch.execute("INSERT INTO t (id, v) VALUES (1, 1), (2, 2), (3, 3), (4, 4), (5, 5), (6, 6)");
    String query = "SELECT id, v FROM t";
    Changes changes = lake.streaming(2).stream(query);
    changes.await(6);
    String savepoint = changes.job().stopWithSavepoint(lake.directory());
    batch.execute(
        "ALTER TABLE t SET ('bucket' = '5')",
        "INSERT OVERWRITE t SELECT id, IF(id = 2, 20, v), note FROM t WHERE id <> 3",
        "INSERT INTO t (id, v) VALUES (6, 60)");
    lake.streaming(3).set("execution.state-recovery.path", savepoint).resume(query, changes);

    changes.job().await(() -> changes.fold().containsAll(List.of("2, 20", "6, 60")));
    assertThat(changes.await(11).stream().skip(6))
        .containsExactlyInAnyOrder("-U[2, 2]", "+U[2, 20]", "-D[3, 3]", "-U[6, 6]", "+U[6, 60]");
  }

  @Test
  void keyThatMovesToAnotherPartitionIsUpdated() {
    Session sql = lake.streaming(1);
    sql.execute(
        """
        CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, dt STRING, r ROW<x INT, y INT>)
        PARTITIONED BY (dt) WITH ('weft.changelog' = 'true')
        """);
    Script rows = sql.script("src", "id INT, dt STRING, x INT", Script.Mode.INSERTS);
    Job writer = sql.start("INSERT INTO t SELECT id, dt, ROW(x, 0) FROM src");
    writer.commit(rows.insert(1, "tue", 1).insert(2, "tue", 2).insert(3, "mon", 3));
    Changes changes = sql.stream("SELECT id, dt, r.x FROM t");
    changes.await(3);
    writer.commit(rows.insert(1, "mon", 1));
    writer.commit(rows.insert(3, "wed", 4));
    writer.cancel();
    lake.batch().execute("ALTER TABLE t DROP PARTITION (dt = 'tue')");

    assertThat(changes.await(8).stream().skip(3))
        .containsExactly(
            "-U[1, tue, 1]", "+U[1, mon, 1]", "-U[3, mon, 3]", "+U[3, wed, 4]", "-D[2, tue, 2]");
  }

  /** With the table's earlier files gone, any read of them would fail the job. */
  @Test
  void mergesACommitWithoutReadingOlderFiles() throws IOException {
    Map<String, String> tables =
        Map.of(
            "plain", "'merge-engine' = 'deduplicate'",
            "sequenced", "'sequence.field' = 'v'",
            "patched", "'merge-engine' = 'partial-update'",
            "summed", "'merge-engine' = 'aggregation', 'fields.a.aggregate-function' = 'sum'",
            "wide", "'weft.join' = 'left', 'fields.v.sequence-group' = 'a'");
    Session sql = lake.streaming(1);
    tables.forEach((name, options) ->
        sql.execute(
            """
            CREATE TABLE %s (id INT PRIMARY KEY NOT ENFORCED, a INT, v INT)
            WITH ('weft.changelog' = 'true', 'bucket' = '1', 'write-only' = 'true', %s)
            """
                .formatted(name, options)));
    Script rows = sql.script("src", "id INT, a INT, v INT", Script.Mode.INSERTS);
    Job writer =
        sql.start(
            tables.keySet().stream()
                .map("INSERT INTO %s SELECT * FROM src"::formatted)
                .toArray(String[]::new));
    writer.commit(rows.insert(1, 10, 5));
    Changes changes =
        sql.stream(
            tables.keySet().stream()
                .map("SELECT CAST('%1$s' AS STRING), a FROM %1$s"::formatted)
                .collect(Collectors.joining(" UNION ALL ")));
    changes.await(tables.size());
    for (String name : tables.keySet()) {
      FileStoreTable table = lake.table(name);
      assertThat(table.fileIO().delete(new Path(table.location(), "bucket-0"), true)).isTrue();
    }
    writer.commit(rows.insert(1, 1, 4));
    writer.commit(rows.insert(1, 2, 6));

    Set<String> expected =
        Set.of("plain, 2", "sequenced, 2", "patched, 2", "summed, 13", "wide, 2");
    changes.job().await(() -> Set.copyOf(changes.fold()).equals(expected));
  }

  @Test
  void declaredWatermarksCloseWindows() {
    Session sql = lake.streaming(1);
    sql.execute(
        """
        CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
        WITH ('weft.changelog' = 'true', 'bucket' = '1')
        """);
    lake.batch()
        .execute(
            """
            INSERT INTO t VALUES (1, TIMESTAMP '2024-01-02 00:00:00'),
              (2, TIMESTAMP '2024-01-01 00:00:00'), (3, TIMESTAMP '2024-01-01 00:00:01')
            """);
    Changes counts = sql.stream("SELECT COUNT(*) FROM t GROUP BY TUMBLE(ts, INTERVAL '1' HOUR)");
    assertThat(counts.await(1)).containsExactly("+I[2]");
  }

  @Test
  void servesDataStream() throws Exception {
    Session batch = lake.batch().execute(TABLE, "INSERT INTO t VALUES (1, 1, 'a'), (2, 0, 'b')");
    Changelog log =
        Changelog.of(lake.streaming(1).tables(), "t").select("note", "v").where("v > 0");
    try (CloseableIterator<Row> rows =
        log.rows(Cluster.environment(new Configuration(), 1)).executeAndCollect()) {
      assertThat(rows.next()).hasToString("+I[a, 1]");
      batch.execute("INSERT INTO t VALUES (1, 0, 'a')");
      assertThat(rows.next()).hasToString("-D[a, 1]");
    }
  }
}
