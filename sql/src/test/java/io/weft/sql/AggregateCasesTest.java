package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The corners of aggregating groups, and what they refuse. */
class AggregateCasesTest {

  @RegisterExtension final Lake lake = new Lake();

  private static String ddl(String name, String type, String function, String more) {
    return """
    CREATE TABLE %s (id INT PRIMARY KEY NOT ENFORCED, seen BOOLEAN, qty %s)
    WITH ('weft.join' = 'left', 'fields.seen.arrival-group' = 'qty',
      'fields.qty.aggregate-function' = '%s' %s)
    """
        .formatted(name, type, function, more);
  }

  /** W11 is key 1, W12 key 2 and W19 key 3. The sum of key 4 is a true 0. */
  @Test
  void sumsAsGroupByDoes() {
    Session sql = lake.streaming(1).execute(ddl("t", "BIGINT", "sum", ", 'bucket' = '1'"));
    Script items = sql.script("items", "id INT, qty BIGINT", Script.Mode.CDC);
    Script upserts =
        sql.script(
            "upserts",
            "item INT PRIMARY KEY NOT ENFORCED, id INT, qty BIGINT",
            Script.Mode.UPSERTS);
    String[] inserts = {
      "INSERT INTO t SELECT id, TRUE, qty FROM items",
      "INSERT INTO t SELECT id, TRUE, qty FROM upserts"
    };
    Job job = sql.start(inserts);
    items.insert(1, 10L).insert(2, 3L).insert(2, 4L).insert(3, 5L).insert(3, null).insert(4, 1L);
    upserts.insert(1, 5, 7L).insert(2, 5, 8L);
    job.commit(items, upserts);
    items.updateBefore(1, 10L).updateAfter(1, 15L).delete(2, 3L).delete(2, 4L).delete(3, 5L);
    items.insert(4, -1L);
    upserts.updateAfter(1, 5, 9L).delete(2, null, null);
    job.commit(items, upserts);
    job.cancel();

    Session batch = lake.batch();
    assertThat(batch.rows("SELECT id, qty FROM t"))
        .containsExactlyInAnyOrder("1, 15", "3, null", "4, 0", "5, 9");
    // One file, whose statistics tell of no NULL.
    lake.compact("t");
    assertThat(
            batch.rows(
                """
                SELECT 'null', id FROM t WHERE qty IS NULL
                UNION ALL SELECT 'zero', id FROM t WHERE qty = 0
                UNION ALL SELECT 'count', COUNT(*) FROM t
                """))
        .containsExactlyInAnyOrder("null, 3", "zero, 4", "count, 4");
    assertThat(batch.rows("SELECT id FROM t WHERE qty IS NULL")).containsExactly("3");
    assertThat(batch.rows("SHOW CREATE TABLE t").get(0))
        .contains("'fields.qty.aggregate-function' = 'sum'", "'fields.seen.arrival-group' = 'qty'")
        .doesNotContain("_weft_");
    assertThat(batch.rows("CALL sys.weft_join_query('default.t', 'trino')"))
        .containsExactly(
            """
            SELECT "id", CASE WHEN "_weft_rows_seen" > 0 THEN "seen" END AS "seen", \
            CASE WHEN "_weft_rows_seen" > 0 AND "_weft_count_qty" > 0 THEN "qty" END AS "qty" \
            FROM "default"."t" WHERE "_weft_rows_seen" > 0\
            """);
  }

  /** Both jobs compact, and a sum would show any file that was lost or merged twice. */
  @Test
  void sumsAcrossJobsAndAPurge() {
    String options =
        ", 'bucket' = '1', 'num-sorted-run.compaction-trigger' = '2', 'weft.sink.add-to-sums' = 'true'";
    Session sql = lake.streaming(1).execute(ddl("t", "INT", "sum", options));
    Script adds = sql.script("adds", "id INT, qty INT", Script.Mode.CDC);
    Script takes = sql.script("takes", "id INT, qty INT", Script.Mode.CDC);
    Job adding = sql.start("INSERT INTO t SELECT id, TRUE, qty FROM adds");
    Job taking = sql.start("INSERT INTO t SELECT id, TRUE, qty FROM takes");
    // Key 2 is gone. The retractions of keys 3 and 4 have overtaken their rows.
    adds.insert(2, 5).insert(4, 7);
    takes.delete(2, 5).delete(3, 6).delete(4, 1);
    for (int round = 0; round < 6; round++) {
      adds.insert(1, 100).insert(1, 1);
      takes.delete(1, 1);
      adding.await(() -> adds.isRead() && takes.isRead());
      adding.checkpoint();
      taking.checkpoint();
    }
    adding.stopWithSavepoint(lake.directory());
    taking.stopWithSavepoint(lake.directory());

    Session batch = lake.batch();
    assertThat(batch.call("sys.weft_purge('default.t')")).isEqualTo("1, 0");
    batch.execute("INSERT INTO t VALUES (3, TRUE, 6), (3, TRUE, 2), (4, TRUE, 1)");
    assertThat(batch.rows("SELECT id, qty FROM t"))
        .containsExactlyInAnyOrder("1, 600", "3, 2", "4, 7");
  }

  @Test
  void refusesWhatDependsOnBatchingOrReplay() {
    Session sql =
        lake.streaming(1)
            .execute(
                ddl("highest", "INT", "max", ""),
                ddl("total", "DECIMAL(38,2)", "sum", ""),
                "CREATE TABLE plain (id INT)",
                ddl(
                        "stored",
                        "INT",
                        "sum",
                        ", 'connector' = 'weft-postgres', 'table-name' = 't',"
                            + " 'url' = 'jdbc:postgresql://localhost/unused'")
                    .replace("TABLE", "TEMPORARY TABLE"));
    sql.script("items", "id INT, qty INT", Script.Mode.CDC);
    Map.ofEntries(
            Map.entry(ddl("t", "DOUBLE", "sum", ""), "whose rounding depends on batching"),
            Map.entry(ddl("t", "DECIMAL(12,2)", "sum", ""), "Use DECIMAL(38, 2)"),
            Map.entry(ddl("t", "STRING", "sum", ""), "Use an integer or DECIMAL(38, s)"),
            Map.entry(ddl("t", "INT", "bool_or", ""), "Use BOOLEAN"),
            Map.entry(ddl("t", "ARRAY<INT>", "max", ""), "Use a number, date"),
            Map.entry(ddl("t", "STRING", "listagg", ""), "'listagg' is none of [sum, min, max,"),
            Map.entry(
                ddl("t", "INT", "sum", ", 'fields.seen.aggregate-function' = 'bool_or'"),
                "Keys, sequences and markers do not aggregate"),
            Map.entry(
                ddl("t", "INT, note STRING", "sum", "").replace("= 'qty'", "= 'qty,note'"),
                "column `note` has no function"),
            Map.entry(
                ddl("t", "INT", "sum", ", 'fields.qty.sum.fail-on-overflow' = 'true'"),
                "whether a partial sum overflows depends on batching"),
            Map.entry(
                "INSERT INTO highest SELECT id, TRUE, qty FROM items",
                "the input has updates or deletes, but the 'max' of column `qty` cannot take"),
            Map.entry("INSERT INTO stored VALUES (1, TRUE, 1)", "would add an amount twice"),
            Map.entry(
                "INSERT INTO total VALUES (1, TRUE, CAST('1e27' AS DECIMAL(38,2)))",
                "key (id=1) to default.total: the value of `qty` has more than 28 digits"),
            Map.entry(
                "SELECT * FROM highest /*+ OPTIONS('fields.qty.aggregate-function' = 'min') */",
                "what is stored depends on it"),
            Map.entry(
                "ALTER TABLE highest SET ('fields.qty.aggregate-function' = 'min')",
                "fields.qty.aggregate-function"),
            Map.entry(
                "ALTER TABLE highest MODIFY qty STRING", "the type of aggregated column `qty`"),
            Map.entry("CALL sys.weft_join_query('default.plain', 'spark')", "it is no wide table"),
            Map.entry(
                "CALL sys.weft_join_query('default.total', 'hive')", "Name one of [flink, spark"))
        .forEach((statement, message) ->
            assertThatThrownBy(() -> sql.execute(statement), statement)
                .hasStackTraceContaining(message));

    // A replay after such a checkpoint would add rows that are already committed.
    sql.set("execution.checkpointing.mode", "AT_LEAST_ONCE");
    assertThatThrownBy(() -> sql.start("INSERT INTO total SELECT id, TRUE, qty FROM items"))
        .hasStackTraceContaining("only supports EXACTLY_ONCE");
  }
}
