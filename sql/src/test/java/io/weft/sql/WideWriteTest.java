package io.weft.sql;

import static io.weft.sql.WideCasesTest.ORDERS;
import static io.weft.sql.WideCasesTest.PAY;
import static io.weft.sql.WideCasesTest.WRITE_ORDERS;
import static io.weft.sql.WideCasesTest.WRITE_PAY;
import static io.weft.sql.WideCasesTest.wide;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Script.Mode;
import io.weft.sql.testing.Session;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The plans of inserts into wide tables, and the shapes of table and statement that they cover. */
class WideWriteTest {

  private static final String NORMALIZE = "ChangelogNormalize";
  private static final String MATERIALIZE = "upsertMaterialize";

  private static final String FLAGS =
      """
      CREATE TABLE flags (id INT PRIMARY KEY NOT ENFORCED, status STRING, seen BOOLEAN, v BIGINT)
      WITH ('weft.join' = 'full', 'fields.seen.arrival-group' = 'status',
            'fields.v.sequence-group' = '')
      """;

  @RegisterExtension final Lake lake = new Lake();

  @Test
  void planHasOneWriterAndNoState() {
    Session sql =
        lake.streaming(2).execute(wide("'bucket' = '2', 'changelog-producer' = 'lookup'"));
    sql.script("orders", ORDERS, Mode.CDC);
    sql.script("pay", PAY, Mode.CDC);

    assertThat(sql.explain(WRITE_ORDERS, WRITE_PAY))
        .doesNotContain("Join", NORMALIZE, MATERIALIZE, "HASH")
        .containsOnlyOnce("\"type\" : \"Writer : wide\"");
    assertThat(sql.tables().explainSql("SELECT status, SUM(amount) FROM wide GROUP BY status"))
        .doesNotContain(NORMALIZE);

    Job job = sql.start(WRITE_ORDERS, WRITE_PAY);
    job.checkpoint();
    assertThat(job.graph().getVerticesTopologically())
        .anySatisfy(task -> assertThat(task.getName()).contains("WeftMerge", "Writer : wide"));
  }

  /** Pins the order of the planner's questions, on which an arrival group's answers rest. */
  @Test
  void onlySequenceGroupsNormalizeKeyOnlyDeletes() {
    Session sql = lake.streaming(1).execute(FLAGS);
    sql.script("upserts", ORDERS + ", PRIMARY KEY (id) NOT ENFORCED", Mode.UPSERTS);
    sql.script("keyless", ORDERS, Mode.CDC);
    String arrival = "INSERT INTO flags (id, status, seen) SELECT id, status, TRUE FROM ";

    assertThat(sql.explain(arrival + "upserts")).doesNotContain(NORMALIZE, MATERIALIZE);
    assertThat(sql.explain(arrival + "keyless")).doesNotContain(NORMALIZE, MATERIALIZE);
    assertThat(sql.explain("INSERT INTO flags (id, v) SELECT id, ver FROM upserts"))
        .contains(NORMALIZE)
        .doesNotContain(MATERIALIZE);

    // The same query into a plain table shows that the plan would name a materializer.
    sql.execute(
        "CREATE TABLE plain (id INT PRIMARY KEY NOT ENFORCED, status STRING, seen BOOLEAN)");
    assertThat(sql.explain(arrival.replace("flags", "plain") + "keyless")).contains(MATERIALIZE);
  }

  @Test
  void rowWithoutColumnListWritesTheGroupsThatItNames() {
    Session sql = lake.streaming(1).execute(FLAGS);
    Script rows = sql.script("src", "id INT, status STRING, seen BOOLEAN, v BIGINT", Mode.CDC);
    rows.insert(1, "a", true, null).insert(1, null, null, 5L).insert(1, null, null, null);
    rows.insert(2, "a", true, 5L).delete(2, null, null, 5L);
    rows.insert(3, "a", true, 5L).updateBefore(3, "a", true, 5L).updateAfter(3, null, null, 6L);
    rows.insert(4, "a", true, 5L).updateBefore(4, "a", true, 5L).end();
    sql.execute("INSERT INTO flags SELECT * FROM src");

    assertThat(lake.batch().rows("SELECT * FROM flags"))
        .containsExactlyInAnyOrder("1, a, true, 5", "2, a, true, null", "3, null, null, 6");

    Script bad = sql.script("bad", "id INT, status STRING, seen BOOLEAN, v BIGINT", Mode.CDC);
    bad.delete(7, null, null, null).end();
    assertThatThrownBy(() -> sql.execute("INSERT INTO flags SELECT * FROM bad"))
        .rootCause()
        .hasMessageContaining("key (id=7) to default.flags: a retraction names no group");
  }

  @ParameterizedTest
  @ValueSource(strings = {"'bucket' = '3'", "'bucket' = '-1'"})
  void partitionsAndCompositeKeysInBatchMode(String buckets) {
    Session sql = lake.session("weft-paimon", RuntimeExecutionMode.BATCH, 2);
    sql.execute(
        """
        CREATE TABLE t (
          a INT, av INT, region STRING, b INT, bv INT, id INT, c INT, cv INT, dt STRING,
          PRIMARY KEY (id, dt, region) NOT ENFORCED
        ) PARTITIONED BY (dt) WITH (
          'weft.join' = 'left', 'weft.join.required' = 'bv, cv', %s,
          'fields.av.sequence-group' = 'a', 'fields.bv.sequence-group' = 'b',
          'fields.cv.sequence-group' = 'c')
        """
            .formatted(buckets));
    sql.start(
            "INSERT INTO t PARTITION (dt = 'mon') (id, region, a, av) VALUES (1, 'eu', 10, 1), (3, 'eu', 30, 1)",
            """
            INSERT INTO t (id, dt, region, b, bv, c, cv) VALUES
              (1, 'mon', 'eu', 11, 2, 12, 1), (1, 'mon', 'eu', 0, 1, 13, 2),
              (1, 'tue', 'eu', 21, 1, 22, 1), (1, 'mon', 'us', 31, 1, 32, 1)
            """,
            "INSERT INTO t (id, dt, region, b, bv) VALUES (3, 'mon', 'eu', 41, 1)")
        .awaitEnd();

    assertThat(sql.rows("SELECT id, dt, region, a, b, c FROM t"))
        .containsExactlyInAnyOrder(
            "1, mon, eu, 10, 11, 13", "1, tue, eu, null, 21, 22", "1, mon, us, null, 31, 32");
    assertThat(sql.rows("SELECT dt, COUNT(*) FROM t WHERE dt = 'mon' GROUP BY dt"))
        .containsExactly("mon, 2");
  }

  /** More inputs than one Flink operator can have, and every row passes through the network. */
  @Test
  void takesAnyNumberOfInserts() {
    Session sql = lake.streaming(1).set("table.optimizer.reuse-sink-enabled", "false");
    sql.execute(wide("'bucket' = '1'")).set("pipeline.operator-chaining.enabled", "false");
    sql.script("orders", ORDERS, Mode.INSERTS).insert(1, "a", 1L).end();
    sql.start(
            IntStream.range(0, 65)
                .mapToObj(i -> WRITE_ORDERS.replace("*", "id + " + i + ", status, ver"))
                .toArray(String[]::new))
        .awaitEnd();

    assertThat(lake.batch().rows("SELECT COUNT(*) FROM wide")).containsExactly("65");
    assertThat(lake.table("wide").snapshotManager().latestSnapshotId()).isEqualTo(1);
  }

  @Test
  void watermarkOfTheDdlFollowsVisibleRows() {
    Session sql = lake.streaming(1).set("pipeline.auto-watermark-interval", "10 ms");
    sql.execute(
        """
        CREATE TABLE t (
          id INT PRIMARY KEY NOT ENFORCED, v INT, ts TIMESTAMP(3), w INT, WATERMARK FOR ts AS ts
        ) WITH ('weft.join' = 'inner', 'changelog-producer' = 'lookup', 'bucket' = '1',
                'fields.v.sequence-group' = 'ts', 'fields.w.sequence-group' = '')
        """);
    Script rows = sql.script("src", "id INT, v INT, ts TIMESTAMP(3), w INT", Mode.INSERTS);
    Job writer = sql.start("INSERT INTO t SELECT * FROM src");
    LocalDateTime start = LocalDateTime.parse("2024-01-01T00:00");
    rows.insert(1, 1, start, 1).insert(2, 1, start.plusDays(9), null).insert(3, null, null, 1);
    writer.commit(rows);

    Changes perHour =
        sql.stream(
            """
            SELECT window_start, COUNT(*) FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' HOUR)
            GROUP BY window_start, window_end
            """);
    for (int id : List.of(4, 5)) {
      writer.commit(rows.insert(id, 1, start.plusHours(2L * id), 1));
    }

    assertThat(perHour.await(2))
        .containsExactly("+I[2024-01-01T00:00, 1]", "+I[2024-01-01T08:00, 1]");
  }
}
