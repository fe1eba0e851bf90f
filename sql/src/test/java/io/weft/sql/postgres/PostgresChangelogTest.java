package io.weft.sql.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.postgres.Database;
import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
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

  @Test
  void aSlotOutlivesItsJobOnlyIfACheckpointHoldsIt() {
    Session session = simple("");
    Changes kept = session.stream("SELECT id FROM t /*+ OPTIONS('slot.name' = 'kept') */");
    Changes dropped = session.stream("SELECT id FROM t");
    Session plain =
        lake.withoutCheckpoints(2)
            .execute("CREATE TEMPORARY TABLE t (id INT) WITH (" + db.options("t") + ")");
    Changes temporary = plain.stream("SELECT id FROM t");
    Stream.of(kept, dropped, temporary).forEach(changes -> changes.await(1));
    assertThat(db.slots("slot_name LIKE 'weft_t%', temporary")).contains("f, f", "t, f", "t, t");

    db.execute("CREATE TABLE elsewhere AS SELECT 1");
    String moved =
        "slot_name = 'kept' AND confirmed_flush_lsn >= '"
            + db.value("SELECT pg_current_wal_insert_lsn()")
            + "'";
    kept.job()
        .await(() -> {
          kept.job().checkpoint();
          return db.slots(moved).contains("t");
        });
    Stream.of(kept, dropped, temporary).forEach(changes -> changes.job().cancel());
    Awaitility.await().until(() -> db.slots("slot_name").equals(List.of("kept")));
  }

  /** C2, in a table and partitions that Weft makes. */
  @Test
  void aWideTableShowsItsJoin() {
    Session session =
        lake.streaming(1)
            .execute(
                """
                CREATE TEMPORARY TABLE w (id INT, part INT, a STRING, av INT, b INT, bv INT, PRIMARY KEY (id, part) NOT ENFORCED)
                PARTITIONED BY (part) WITH (%s, 'weft.create-table' = 'true', 'weft.join' = 'inner',
                  'fields.av.sequence-group' = 'a', 'fields.bv.sequence-group' = 'b')
                """
                    .formatted(db.options("w")));
    Script left = session.script("l", "id INT, part INT, a STRING, av INT", Script.Mode.CDC);
    Script right = session.script("r", "id INT, part INT, b INT, bv INT", Script.Mode.CDC);
    Changes changes = session.stream("SELECT a, b FROM w");
    changes.job().await(() -> db.slots("active AND NOT temporary").contains("t"));
    Job writer =
        session.start(
            "INSERT INTO w (id, part, a, av) SELECT * FROM l",
            "INSERT INTO w (id, part, b, bv) SELECT * FROM r");

    writer.commit(left.insert(1, 5, "a", 1), right.insert(1, 5, 7, 1));
    writer.commit(left.delete(1, 5, "a", 1));
    writer.commit(right.insert(1, 5, 8, 2));
    writer.commit(left.insert(1, 5, "b", 2));
    assertThat(changes.await(3)).containsExactly("+I[a, 7]", "-D[a, 7]", "+I[b, 8]");
  }

  @Test
  void changesNoTableThatItHasNotMade() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY)");
    Changes changes = session("id INT", ", 'weft.create-table' = 'true'").stream("SELECT * FROM t");
    assertThatThrownBy(changes.job()::awaitEnd)
        .hasStackTraceContaining("\"t\" REPLICA IDENTITY FULL;\nCREATE PUBLICATION");
    assertThat(db.slots("slot_name")).isEmpty();
  }

  @Test
  void refusesOptionsThatMakeNoSense() {
    Session session = session("id INT", "");
    Map.of(
            "'slot.name' = 'My Slot'", "Use up to 63 lower-case letters",
            "'scan.startup.mode' = 'committed-offset'", "Name it in 'slot.name'.",
            "'scan.startup.mode' = 'specific-offset', 'slot.name' = 's'",
                "Give the position in 'scan.startup.lsn'.",
            "'scan.startup.mode' = 'specific-offset', 'slot.name' = 's', 'scan.startup.lsn' = '12'",
                "such as 16/B374D848.",
            "'scan.startup.lsn' = '0/1'", "Set 'scan.startup.mode' = 'specific-offset' too.",
            "'scan.incremental.snapshot.chunk.size' = '0'", "Use at least 1.")
        .forEach((options, message) ->
            assertThatThrownBy(
                    () -> session.stream("SELECT * FROM t /*+ OPTIONS(" + options + ") */"))
                .hasStackTraceContaining(message));
  }
}
