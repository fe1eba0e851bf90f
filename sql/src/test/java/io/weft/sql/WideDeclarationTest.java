package io.weft.sql;

import static io.weft.sql.WideCasesTest.wide;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Session;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a wide table looks like in the catalog, and what is refused before any job starts. */
class WideDeclarationTest {

  @RegisterExtension final Lake lake = new Lake();

  private static void refuses(Session sql, String statement, String message) {
    assertThatThrownBy(() -> sql.execute(statement), statement).hasStackTraceContaining(message);
  }

  /** W14, and Paimon's options that would break the promise. */
  @Test
  void refusesTablesThatAreNoJoin() {
    Session sql = lake.batch();
    String ddl = wide("");
    Map.ofEntries(
            Map.entry(ddl.replace("= 'status'", "= 'status,id'"), "key column `id` is in"),
            Map.entry(ddl.replace("= 'status'", "= 'status,amount'"), "`amount` is in both"),
            Map.entry(ddl.replace("= 'status'", "= ''"), "column `status` is in no group"),
            Map.entry(ddl.replace("= 'status'", "= 'state'"), "unknown column `state`"),
            Map.entry(
                ddl.replace("fields.pay_ver", "fields.pay_ver,order_ver"),
                "`order_ver` is in both"),
            Map.entry(ddl.replace("STRING", "STRING NOT NULL"), "column `status` is NOT NULL"),
            Map.entry(
                ddl.replace(") WITH", ") PARTITIONED BY (status) WITH"),
                "partition column `status` is not part"),
            Map.entry(ddl.replace("PRIMARY KEY NOT ENFORCED", ""), "it has no primary key"),
            Map.entry(
                ddl.replace("pay_ver BIGINT", "pay_ver DOUBLE"), "`pay_ver` is of type DOUBLE"),
            Map.entry(ddl.replace("status", "_weft_status"), "prefix of hidden columns"),
            Map.entry(ddl.replace("order_ver", "stamp_pay_ver"), "need the same hidden column"),
            Map.entry(ddl.replace("'left'", "'right'"), "'weft.join' = 'right'"),
            Map.entry(ddl.replace("weft.join", "weft.jion"), "Did you mean 'weft.join'?"),
            Map.entry(
                wide("'weft.join.required' = 'amount'"), "The groups are [order_ver, pay_ver]"),
            Map.entry(
                wide("'weft.join.required' = 'pay_ver'").replace("'left'", "'full'"),
                "only to a left join"),
            Map.entry(wide("'fields.status,amount.arrival-group' = ''"), "by exactly one"),
            Map.entry(
                "CREATE TABLE t (id INT, c INT) WITH ('fields.c.arrival-group' = '')",
                "it is no wide table"))
        .forEach((statement, message) -> refuses(sql, statement, message));
    for (String option :
        new String[] {
          "'fields.status.default-value' = 'x'",
          "'merge-engine' = 'deduplicate'",
          "'sequence.field' = 'pay_ver'",
          "'rowkind.field' = 'status'",
          "'ignore-delete' = 'true'",
          "'partial-update.remove-record-on-sequence-group' = 'order_ver'",
          "'fields.amount.ignore-retract' = 'true'",
          "'fields.default-aggregate-function' = 'sum'",
          "'bucket' = '-2'"
        }) {
      refuses(sql, wide(option), "Cannot use default.wide as a wide table: " + option);
    }
    assertThat(sql.rows("SHOW TABLES")).isEmpty();
  }

  @Test
  void refusesStatementsThatWouldBreakIt() {
    Session sql = lake.batch().execute(wide(""), "CREATE TABLE plain (id INT)");
    Map.ofEntries(
            Map.entry("INSERT INTO wide (id, status) VALUES (1, 'a')", "lacks `order_ver`"),
            Map.entry("INSERT INTO wide (id) VALUES (1)", "names only the key [id]"),
            Map.entry("INSERT OVERWRITE wide SELECT * FROM wide", "Cannot run INSERT OVERWRITE on"),
            Map.entry("DELETE FROM wide", "Cannot run DELETE on default.wide"),
            Map.entry("UPDATE wide SET status = 'b'", "Cannot run UPDATE on default.wide"),
            Map.entry("ALTER TABLE wide ADD note INT NOT NULL", "Cannot add column `note`"),
            Map.entry("ALTER TABLE wide DROP pay_ver", "Drop the whole group"),
            Map.entry("ALTER TABLE wide RENAME pay_ver TO _weft_v", "prefix of hidden"),
            Map.entry("ALTER TABLE wide MODIFY pay_ver STRING", "change the type of a sequence"),
            Map.entry("ALTER TABLE wide MODIFY amount INT NOT NULL", "`amount` is NOT NULL"),
            Map.entry("ALTER TABLE wide RESET ('weft.join')", "Cannot reset 'weft.join'"),
            Map.entry("ALTER TABLE wide RESET ('merge-engine')", "Cannot reset 'merge-engine'"),
            Map.entry(
                "ALTER TABLE wide RESET ('weft.layout-version')",
                "Cannot reset 'weft.layout-version'"),
            Map.entry(
                "ALTER TABLE wide SET ('fields.pay_ver.sequence-group' = '')",
                "[pay_ver, amount] must stay in it"),
            Map.entry(
                "ALTER TABLE wide SET ('ignore-delete' = 'true')", "'ignore-delete' = 'true'"),
            Map.entry("ALTER TABLE plain SET ('weft.join' = 'left')", "Cannot set 'weft.join'"),
            Map.entry("ALTER TABLE plain SET ('weft.joins' = 'left')", "Did you mean 'weft.join'?"),
            Map.entry(
                "SELECT * FROM plain /*+ OPTIONS('weft.sink.buffer' = '1') */",
                "Did you mean 'weft.sink.buffer-size'?"),
            Map.entry(
                "SELECT * FROM plain /*+ OPTIONS('weft.join' = 'left') */",
                "not created as a wide table"),
            Map.entry(
                "SELECT * FROM wide /*+ OPTIONS('fields.pay_ver.sequence-group' = '') */",
                "Remove the hint"),
            Map.entry(
                "SELECT * FROM wide /*+ OPTIONS('incremental-between' = '1,2') */",
                "holds patches, not rows"),
            Map.entry("SELECT _weft_pay_ver FROM wide", "Column '_weft_pay_ver' not found"))
        .forEach((statement, message) -> refuses(sql, statement, message));

    Session streaming = lake.streaming(1);
    assertThatThrownBy(() ->
            streaming.explain(
                "INSERT INTO wide (id, status, order_ver) VALUES (1, 'a', 1)",
                "INSERT INTO wide /*+ OPTIONS('write-only' = 'true') */ (id, amount, pay_ver) VALUES (1, 7, 1)"))
        .hasMessageContaining("with two values of 'write-only'");
  }

  @Test
  void refusesWhatAnotherCatalogHasChanged() {
    Session sql = lake.batch().execute(wide(""));
    Session paimon = lake.session("paimon", RuntimeExecutionMode.BATCH, 1);

    paimon.execute("CALL sys.alter_column_default_value('default.wide', 'amount', '1')");
    refuses(sql, "SELECT * FROM wide", "column `amount` has a default");

    paimon.execute("ALTER TABLE wide SET ('weft.layout-version' = '2')");
    refuses(sql, "SELECT * FROM wide", "its layout has version 2");
    sql.execute("DROP TABLE wide");
    assertThat(sql.rows("SHOW TABLES")).isEmpty();
  }

  /** With W15's spaces. */
  @Test
  void showsWhatTheUserDeclared() {
    Session sql = lake.batch();
    sql.execute(
        """
        CREATE TABLE t (
          id INT PRIMARY KEY NOT ENFORCED, a INT COMMENT 'first', twice AS a * 2, b INT,
          ts TIMESTAMP(3), pos INT, c INT, seen BOOLEAN, WATERMARK FOR ts AS ts
        ) COMMENT 'orders' WITH (
          'weft.join' = 'left',
          'fields. ts , pos .sequence-group' = ' a , b ',
          'fields.seen.arrival-group' = 'c')
        """,
        "ALTER TABLE t ADD total AS a + b COMMENT 'sum'",
        "ALTER TABLE t MODIFY b BIGINT",
        "ALTER TABLE t SET ('weft.join' = 'inner', 'snapshot.num-retained.min' = '5')",
        "ALTER TABLE t RENAME TO renamed",
        "INSERT INTO renamed (id, a, b, ts, pos) VALUES (1, 2, 3, TIMESTAMP '2024-01-01 00:00:00', 0)",
        "INSERT INTO renamed (seen, c, id) VALUES (TRUE, 4, 1)");

    assertThat(sql.collect("DESCRIBE renamed"))
        .extracting(row -> row.getField(0))
        .containsExactly("id", "a", "twice", "b", "ts", "pos", "c", "seen", "total");
    assertThat(sql.rows("SHOW CREATE TABLE renamed").get(0))
        .contains(
            "'fields.ts,pos.sequence-group' = 'a,b'",
            "'fields.seen.arrival-group' = 'c'",
            "'weft.join' = 'inner'",
            "COMMENT 'first'",
            "COMMENT 'sum'",
            "COMMENT 'orders'",
            "WATERMARK FOR `ts`")
        .doesNotContain("_weft_", "layout", "merge-engine");
    assertThat(sql.rows("SELECT * FROM renamed"))
        .containsExactly("1, 2, 4, 3, 2024-01-01T00:00, 0, 4, true, 5");

    assertThat(lake.table("renamed").rowType().getFieldNames())
        .endsWith("seen", "_weft_ts", "_weft_pos", "_weft_stamp_ts", "_weft_stamp_seen");
    assertThat(lake.table("renamed").options())
        .containsEntry("weft.layout-version", "1")
        .containsEntry("merge-engine", "partial-update")
        .containsEntry("fields._weft_ts,_weft_pos,_weft_stamp_ts.sequence-group", "ts,pos,a,b")
        .containsEntry("fields._weft_stamp_seen.sequence-group", "seen,c");
  }
}
