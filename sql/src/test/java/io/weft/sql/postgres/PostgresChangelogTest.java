package io.weft.sql.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.postgres.Database;
import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a streaming query on PostgreSQL emits. */
class PostgresChangelogTest {
  @RegisterExtension final Database db = new Database();
  @RegisterExtension final Lake lake = new Lake();

  private Session session(String columns, String options) {
    return lake.streaming(1)
        .execute(
            "CREATE TEMPORARY TABLE t (%s) WITH (%s%s)"
                .formatted(columns, db.options("t"), options));
  }

  private Session simple(String options) {
    db.execute(
            "CREATE TABLE t (id int PRIMARY KEY, v int, note text)",
            "INSERT INTO t VALUES (1, 4, 'a')")
        .publish("t");
    return session("id INT PRIMARY KEY NOT ENFORCED, v INT, note STRING", options);
  }

  /** C1, C3 and C4. */
  @Test
  void givesWhatChangesInTheQuerysRowsAndColumns() {
    Session session = simple("");
    Changes values = session.stream("SELECT id, v FROM t");
    Changes filtered = session.stream("SELECT id, v FROM t WHERE v > 4");
    values.await(1);
    db.execute("INSERT INTO t VALUES (2, 9, 'seen')");
    filtered.await(1);
    db.execute(
        "UPDATE t SET v = 5 WHERE id = 1",
        "UPDATE t SET v = 5 WHERE id = 1",
        "UPDATE t SET note = 'b'",
        "DELETE FROM t WHERE id = 1",
        "INSERT INTO t VALUES (1, 5)",
        "UPDATE t SET v = 0 WHERE id = 1");

    assertThat(values.await(8))
        .containsExactly(
            "+I[1, 4]",
            "+I[2, 9]",
            "-U[1, 4]",
            "+U[1, 5]",
            "-D[1, 5]",
            "+I[1, 5]",
            "-U[1, 5]",
            "+U[1, 0]");
    assertThat(filtered.await(5))
        .containsExactly("+I[2, 9]", "+I[1, 5]", "-D[1, 5]", "+I[1, 5]", "-D[1, 5]");
    assertThat(db.slots("slot_name")).as("a slot for each scan").hasSize(2);
    assertThat(session.tables().explainSql("SELECT v, COUNT(*) FROM t GROUP BY v"))
        .contains("GroupAggregate")
        .doesNotContain("ChangelogNormalize");
  }

  /** C5. */
  @Test
  void movesAKeyKeepsALargeValueAndFailsOnTruncate() {
    Session session = simple("");
    db.execute(
        "ALTER TABLE t ALTER note SET STORAGE EXTERNAL", "UPDATE t SET note = repeat('é', 50000)");
    Changes changes = session.stream("SELECT id, v, CHAR_LENGTH(note) FROM t");
    Changes lenient =
        session.stream("SELECT id FROM t /*+ OPTIONS('scan.ignore-truncate' = 'true') */");
    changes.await(1);
    lenient.await(1);
    db.execute("UPDATE t SET v = 5", "UPDATE t SET id = 2");
    assertThat(changes.await(5))
        .containsExactly(
            "+I[1, 4, 50000]",
            "-U[1, 4, 50000]",
            "+U[1, 5, 50000]",
            "-D[1, 5, 50000]",
            "+I[2, 5, 50000]");

    db.execute("TRUNCATE t", "INSERT INTO t VALUES (3)");
    assertThatThrownBy(changes.job()::awaitEnd)
        .hasStackTraceContaining("it has been truncated, and the log does not list those rows");
    assertThat(lenient.await(4)).containsExactly("+I[1]", "-D[1]", "+I[2]", "+I[3]");
  }
}
