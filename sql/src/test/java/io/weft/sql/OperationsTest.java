package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.postgres.Database;
import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Prober;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Several jobs on one wide table, backfills, and the statements other than INSERT INTO. */
class OperationsTest {

  private static final String ORDERS = "INSERT INTO wide (id, status, ver) SELECT * FROM orders";
  private static final String PAYMENTS =
      "INSERT INTO wide (id, amount, paid) SELECT * FROM payments";
  private static final String ROWS = "SELECT id, status, amount FROM wide";

  @RegisterExtension final Database db = new Database();
  @RegisterExtension final Lake lake = new Lake();

  private Session session;
  private Script orders;
  private Script payments;

  private void create(String join, String options) {
    session = lake.streaming(1).restarting();
    lake.create(
        session,
        """
        CREATE TABLE wide (
          id INT PRIMARY KEY NOT ENFORCED, status STRING, ver INT, amount INT, paid INT)
        WITH ('weft.join' = '%s', 'fields.ver.sequence-group' = 'status',
          'fields.paid.arrival-group' = 'amount', %s)
        """
            .formatted(join, options));
    orders = session.script("orders", "id INT, status STRING, ver INT", Script.Mode.CDC);
    payments = session.script("payments", "id INT, amount INT, paid INT", Script.Mode.CDC);
  }

  private void assertRows(String... rows) {
    assertThat(lake.batch().rows(ROWS)).containsExactlyInAnyOrder(rows);
  }

  @Test
  void w16DeleteWinsItsTieBesideAJobThatIsFarAhead() {
    create("left", "'bucket' = '1'");
    Job ordering = session.start(ORDERS);
    Job paying = session.start(PAYMENTS);
    ordering.commit(orders.insert(1, "a", 1));
    for (int id = 1000; id > 0; id--) {
      payments.insert(id, 7, 1);
    }
    paying.commit(payments);
    lake.batch().startCall("sys.compact(`table` => 'default.wide')").awaitEnd();
    assertRows("1, a, 7");
    ordering.commit(orders.delete(1, "a", 1));
    assertRows();
    assertThat(ordering.restarts()).isZero();
  }

  @Test
  void w13BackfillKeepsWhatTheStreamsWrote() {
    create("full", "'bucket' = '1'");
    Job live = session.start(ORDERS, PAYMENTS);
    orders.insert(1, "x", 100).delete(2, "gone", 5);
    live.commit(orders, payments.insert(1, 9, 1).delete(2, 3, 1));
    lake.batch().execute("INSERT INTO wide (id, status, ver) VALUES (1, 'old', 50)");
    String backfill =
        "INSERT INTO wide /*+ OPTIONS('weft.sink.backfill' = 'true') */"
            + " VALUES (1, 'old', 50, 1, 1), (2, 'gone', 5, 3, 1), (3, '%s', 1, %d, 1)";
    lake.batch().execute(backfill.formatted("typo", 0), backfill.formatted("h", 4));
    assertRows("1, x, 9", "3, h, 4");
    live.commit(orders.delete(3, "h", 1));
    assertRows("1, x, 9", "3, null, 4");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          "'dynamic-bucket.target-row-num' = '1'"               | Create the table with a fixed 'bucket'
          "'bucket' = '1', 'deletion-vectors.enabled' = 'true'" | Set 'write-only' = 'true' on the table
          """)
  void theLaterOfTwoJobsThatCannotShareFailsForGood(String options, String remedy) {
    create("full", options);
    Job first = session.start(ORDERS);
    first.commit(orders.insert(1, "a", 1));
    Job second = session.start(PAYMENTS);
    second.checkpoint();
    first.commit(orders.insert(2, "b", 1).insert(3, "c", 1));
    payments.insert(3, 7, 1);
    assertThatThrownBy(() -> second.commit(payments))
        .hasStackTraceContaining("Cannot commit to default.wide: another job")
        .hasStackTraceContaining(remedy);
    first.commit(orders.insert(4, "d", 1));
    assertThat(first.restarts()).isZero();
    assertRows("1, a, null", "2, b, null", "3, c, null", "4, d, null");
  }

  @Test
  void dynamicBucketsTakeJobsInTurn() {
    create("full", "'dynamic-bucket.target-row-num' = '1'");
    Job job = session.start(ORDERS);
    job.commit(orders.insert(1, "a", 1));
    // It slips in between two commits, and the streaming job must learn where its keys went.
    lake.batch().execute("INSERT INTO wide (id, amount, paid) VALUES (2, 7, 1), (3, 8, 1)");
    job.commit(orders.insert(3, "c", 1));
    job.commit(orders);
    assertThat(job.restarts()).isOne();
    assertRows("1, a, null", "2, null, 7", "3, c, 8");

    Path savepoints = lake.directory().resolve("savepoints");
    String savepoint = job.stopWithSavepoint(savepoints);
    job.awaitEnd();
    lake.batch().execute("INSERT INTO wide (id, amount, paid) VALUES (4, 9, 1), (5, 1, 1)");
    job = session.set("execution.state-recovery.path", savepoint).start(ORDERS);
    job.commit(orders.insert(5, "e", 1).delete(1, "a", 1));
    assertThat(lake.batch().call("sys.weft_purge('default.wide')")).isEqualTo("1, 0");
    job.commit(orders.insert(6, "f", 1));
    assertThat(job.restarts()).isZero();
    assertRows("2, null, 7", "3, c, 8", "4, null, 9", "5, e, 1", "6, f, null");

    lake.batch().execute("TRUNCATE TABLE wide");
    job.commit(orders.insert(6, "g", 2));
    job.commit(orders);
    job.cancel();
    lake.batch().execute("INSERT INTO wide (id, amount, paid) VALUES (7, 1, 1), (6, 2, 1)");
    assertRows("6, g, 2", "7, null, 1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void readersFollowAPurgeAndATruncation(boolean postgres) {
    create(
        "left",
        postgres ? db.options("wide") + ", 'weft.create-table' = 'true'" : "'bucket' = '2'");
    Job live = session.start(ORDERS, PAYMENTS);
    orders.insert(1, "a", 1).insert(2, "b", 5).delete(2, "b", 6);
    live.commit(orders, payments.insert(3, 7, 1));
    if (postgres) {
      db.execute("ALTER TABLE wide REPLICA IDENTITY FULL").publish("wide");
    }
    Changes changes = lake.streaming(1).stream(ROWS);
    Prober prober = Prober.leftJoin(lake.streaming(1), "INT", "d.status", "wide", "f.k = d.id");
    changes.await(1);
    prober.await(1, "a");

    if (postgres) {
      db.execute("DELETE FROM wide WHERE ver IS NULL AND paid IS NULL");
      assertThat(db.rows("SELECT id FROM wide ORDER BY id")).containsExactly("1", "3");
    } else {
      lake.batch().call("sys.create_tag('default.wide', 'before')");
      assertThat(lake.batch().call("sys.weft_purge('default.wide')")).isEqualTo("1, 0");
      assertThat(lake.batch().rows("SELECT id FROM `wide$audit_log`"))
          .containsExactlyInAnyOrder("1", "3");
    }
    // The hidden payment has stayed, and the purged key takes a late event.
    live.commit(orders.insert(3, "c", 1).insert(2, "late", 1));
    assertThat(changes.await(3))
        .containsExactlyInAnyOrder("+I[1, a, null]", "+I[2, late, null]", "+I[3, c, 7]");
    prober.await(2, "late");

    lake.batch().execute("TRUNCATE TABLE wide");
    changes.await(6);
    assertThat(changes.fold()).isEmpty();
    prober.await(1, "null");
    live.commit(orders.insert(3, "again", 0));
    assertThat(changes.await(7)).hasSize(7).endsWith("+I[3, again, null]");
    prober.await(3, "again");
    assertThat(live.restarts()).isZero();
    if (!postgres) {
      assertThat(lake.batch().rows(ROWS + " /*+ OPTIONS('scan.tag-name' = 'before') */"))
          .containsExactly("1, a, null");
    }
  }

  @Test
  void rowStoresRefuseByName() {
    create("left", db.options("wide"));
    Map.of(
            "DELETE FROM wide WHERE id = 1", "Cannot run DELETE on",
            "UPDATE wide SET status = 'a'", "Cannot run UPDATE on",
            "INSERT OVERWRITE wide VALUES (1, 'a', 1, 1, 1)", "Cannot run INSERT OVERWRITE on",
            "TRUNCATE TABLE wide", "Cannot find table",
            "SELECT * FROM wide /*+ OPTIONS('scan.tag-name' = 't') */",
                "Cannot use option 'scan.tag-name'",
            "INSERT INTO wide /*+ OPTIONS('weft.sink.backfill' = 'true') */ VALUES (1, 'a', 1, 1, 1)",
                "Cannot use 'weft.sink.backfill' = 'true'")
        .forEach((statement, message) ->
            assertThatThrownBy(() -> lake.batch().execute(statement))
                .hasStackTraceContaining(message));
  }

  @Test
  void purgesOnePartitionAndRefusesByName() {
    String table =
        "CREATE TABLE %s (d INT, id INT, a INT, v INT, PRIMARY KEY (d, id) NOT ENFORCED)"
            + " PARTITIONED BY (d) WITH ('bucket' = '1' %s)";
    String wide = ", 'weft.join' = 'full', 'fields.v.sequence-group' = 'a'";
    Session writer = lake.streaming(1);
    writer.execute(
        table.formatted("days", wide),
        table.formatted("plain", ""),
        table.formatted("vectors", wide + ", 'deletion-vectors.enabled' = 'true'"));
    Script rows = writer.script("src", "d INT, id INT, a INT, v INT", Script.Mode.CDC);
    writer
        .start("INSERT INTO days SELECT * FROM src")
        .commit(rows.delete(1, 1, 1, 1).delete(2, 1, 1, 1));
    assertThat(lake.batch().call("sys.weft_purge('default.days', 'd=1')")).isEqualTo("1, 0");
    assertThat(lake.batch().rows("SELECT d FROM `days$audit_log`")).containsExactly("2");
    Map.of(
            "'default.plain'",
            "Cannot purge default.plain: it is no wide table",
            "'default.vectors'",
            "Cannot purge default.vectors: its compactions write deletion vectors",
            "'default.days', 'd=x'",
            "'x' is no value of partition column `d`",
            "'default.days', ','",
            "Write 'key = value'",
            "'default.days', 'id=1'",
            "[id] are not all partition columns")
        .forEach((arguments, message) ->
            assertThatThrownBy(() -> lake.batch().call("sys.weft_purge(" + arguments + ")"))
                .hasStackTraceContaining(message));
  }
}
