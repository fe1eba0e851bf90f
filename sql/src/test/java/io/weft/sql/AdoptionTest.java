package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Session;
import java.util.List;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Wide tables whose rows were written without Weft. */
class AdoptionTest {

  private static final String TABLE =
      """
      CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, status STRING, ov BIGINT, amount INT, pv BIGINT)
      WITH (%s, 'bucket' = '1', 'fields.ov.sequence-group' = 'status', 'fields.pv.sequence-group' = 'amount')
      """;
  private static final String ADOPT =
      "CALL sys.weft_adopt('default.t', 'weft.join = left', 'present.ov = status <> ''gone''', 'present.pv = amount IS NOT NULL')";

  @RegisterExtension final Lake lake = new Lake();

  private void refuses(String statement, String message) {
    assertThatThrownBy(() -> lake.batch().execute(statement), statement)
        .hasStackTraceContaining(message);
  }

  @Test
  void adoptsAndGivesBack() {
    Session sql =
        lake.batch()
            .execute(
                TABLE.formatted("'merge-engine' = 'partial-update'"),
                "INSERT INTO t VALUES (1, 'a', 5, 7, 5), (2, 'gone', 5, 8, 5), (3, 'c', 5, CAST(NULL AS INT), 5), (4, 'd', 5, CAST(NULL AS INT), CAST(NULL AS BIGINT))");
    List<String> original = sql.rows("SELECT * FROM t");
    refuses("CALL sys.weft_adopt('default.t', 'weft.join = left')", "its groups are [ov, pv]");
    refuses(
        ADOPT.replace("')", "', 'ignore-delete = true')"),
        "a retraction must make its group absent");
    refuses(ADOPT.replace("')", "', 'fields.amount.aggregate-function = sum')"), "no count");
    refuses(
        ADOPT.replace("amount IS NOT NULL", "TRUE"),
        "in 1 rows, group `pv` is present with a NULL");
    refuses("CALL sys.weft_unadopt('t')", "Write 'database.table'");
    refuses("CALL sys.weft_adopt('default.t$branch_b', 'a = b')", "it is a branch");
    refuses("CALL sys.weft_unadopt('default.t')", "no wide table with its original");

    sql.execute(
        ADOPT,
        "INSERT INTO t VALUES (1, 'tie', 5, 0, 4), (2, 'late', 4, 0, 4), (3, 'late', 4, 0, 4)");
    assertThat(sql.rows("SELECT * FROM t"))
        .containsExactly("1, tie, 5, 7, 5", "3, c, 5, null, null", "4, d, 5, null, null");
    refuses(ADOPT, "has 'weft.join' already");

    sql.execute("CALL sys.weft_unadopt('default.t')");
    assertThat(sql.rows("SELECT * FROM t")).isEqualTo(original);
    refuses(ADOPT, "default.t_weft is in the way");

    // As if an adoption had stopped between its renames.
    sql.execute("ALTER TABLE t RENAME TO t_before_weft", ADOPT);
    assertThat(sql.rows("SHOW TABLES")).containsExactly("t", "t_before_weft");
    assertThat(lake.table("t").options()).containsEntry("weft.join", "left");
  }

  @Test
  void movesNoFilesOnAnObjectStore() {
    Session sql =
        lake.batch()
            .execute(
                "CREATE CATALOG remote WITH ('type' = 'weft-paimon', 'warehouse' = 'objects:%s')"
                    .formatted(lake.directory().resolve("remote")),
                "USE CATALOG remote",
                TABLE.formatted("'merge-engine' = 'partial-update'"),
                "INSERT INTO t VALUES (1, 'a', 5, 7, 5), (2, 'gone', 5, 8, 5)");

    assertThat(sql.rows(ADOPT).getFirst()).startsWith("The wide table is default.t_weft.");
    assertThat(sql.rows("SHOW TABLES")).containsExactly("t", "t_weft");
    assertThat(sql.rows("SELECT * FROM t_weft")).containsExactly("1, a, 5, 7, 5");
  }

  /** The recipe in docs/other-engines.md. */
  @Test
  void anotherEngineWritesAGroup() {
    Session sql =
        lake.batch()
            .execute(
                TABLE.formatted("'weft.join' = 'left'"),
                "INSERT INTO t VALUES (1, 'a', 5, 7, 5), (2, 'b', 5, 7, 5), (3, 'c', 5, 7, 5), (4, 'd', 5, 7, 5)");
    lake.session("paimon", RuntimeExecutionMode.BATCH, 1)
        .execute(
            """
            INSERT INTO t (id, amount, pv, _weft_pv, _weft_stamp_pv)
            SELECT id, CASE WHEN NOT deleted THEN amount END, CASE WHEN NOT deleted THEN ver END, ver,
                   (SELECT COALESCE(MAX(snapshot_id), 0) * 16777216 FROM `t$snapshots`)
            FROM (VALUES (1, 8, 5, FALSE), (2, 7, 5, TRUE), (3, 0, 4, FALSE), (4, 8, 6, FALSE))
              AS changes (id, amount, ver, deleted)
            """);
    sql.execute("INSERT INTO t (id, amount, pv) VALUES (2, 0, 4), (4, 9, 6)");
    assertThat(sql.rows("SELECT * FROM t"))
        .containsExactly("1, a, 5, 8, 5", "2, b, 5, null, null", "3, c, 5, 7, 5", "4, d, 5, 9, 6");
  }
}
