package io.weft.sql.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.postgres.Database;
import io.weft.postgres.Relay;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Script.Mode;
import io.weft.sql.testing.Session;
import java.sql.Connection;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Outages, deadlocks and rejected rows, on a wide table. */
class WriteFaultsTest {
  private static final String WRITE_ORDERS =
      "INSERT INTO wide (id, status, order_ver) SELECT * FROM orders";

  @RegisterExtension final Database db = new Database();
  @RegisterExtension final Lake lake = new Lake();

  private Session session(String url, String options) {
    return lake.streaming(1)
        .execute(
            """
            CREATE TEMPORARY TABLE wide (id INT PRIMARY KEY NOT ENFORCED, status STRING, order_ver BIGINT, amount INT, pay_ver BIGINT)
            WITH (%s, 'weft.create-table' = 'true', 'weft.join' = 'left', 'connection.pool.size' = '1',
              'fields.order_ver.sequence-group' = 'status', 'fields.pay_ver.sequence-group' = 'amount' %s)
            """
                .formatted(db.options("wide", url), options));
  }

  private static Script orders(Session session) {
    return session.script("orders", "id INT, status STRING, ver BIGINT", Mode.CDC);
  }

  @Test
  void w17_aBatchThatSeemedLostNeverOvertakesItsSuccessor() throws Exception {
    try (Relay relay = new Relay(db.port())) {
      Session sql = session(db.url(relay.port()), "");
      Script orders = orders(sql);
      Job job = sql.start(WRITE_ORDERS);
      job.commit(orders.insert(2, "stays", 1L));
      Relay.Delay first = relay.delay("delayed");

      orders.insert(1, "delayed", 1L);
      job.await(first::isCaught);
      job.commit(orders.delete(1, "delayed", 1L));
      first.deliver();

      assertThat(db.rows("SELECT id FROM wide_joined")).containsExactly("2");
      assertThat(job.restarts()).isZero();
    }
  }

  @Test
  void waitsOutAnOutageButNotForEver() throws Exception {
    try (Relay relay = new Relay(db.port())) {
      Session sql = session(db.url(relay.port()), ", 'connection.max-retry-timeout' = '2 s'");
      Script orders = orders(sql);
      Job job = sql.start(WRITE_ORDERS);
      job.commit(orders.insert(1, "a", 1L));

      relay.setDown(true);
      job.await(orders.insert(2, "b", 1L)::isRead);
      relay.setDown(false);
      job.commit(orders);
      assertThat(db.rows("SELECT status FROM wide")).containsExactlyInAnyOrder("a", "b");

      relay.setDown(true);
      orders.insert(3, "c", 1L);
      assertThatThrownBy(job::awaitEnd)
          .hasStackTraceContaining(
              ".wide within 2 s ('connection.max-retry-timeout') on jdbc:postgresql://127.0.0.1");
    }
  }

  @Test
  void noCheckpointCompletesBeforeItsRowsAreStoredAndADeadlockIsRetried() throws Exception {
    Session sql = session(db.url(), "");
    Script orders = orders(sql);
    Job job = sql.start(WRITE_ORDERS);
    job.commit(orders.insert(0, "a", 1L).insert(1, "a", 1L).insert(2, "a", 1L));
    String waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted";
    try (Connection gate = db.connect();
        Connection other = db.connect()) {
      gate.setAutoCommit(false);
      other.setAutoCommit(false);
      gate.createStatement().execute("UPDATE wide SET amount = 0 WHERE id = 0");
      other
          .createStatement()
          .execute("SET deadlock_timeout = '1h'; UPDATE wide SET amount = 0 WHERE id = 2");
      orders.insert(0, "b", 2L);
      job.await(() -> db.value(waiting).equals("1"));
      // These two now share a batch, which takes key 1 and waits for key 2.
      job.await(orders.insert(2, "b", 2L).insert(1, "b", 2L)::isRead);
      CompletableFuture<Void> checkpoint = CompletableFuture.runAsync(job::checkpoint);
      Awaitility.await().during(Duration.ofMillis(300)).until(() -> !checkpoint.isDone());

      gate.commit();
      job.await(() ->
          db.value("SELECT status FROM wide WHERE id = 0").equals("b")
              && db.value(waiting).equals("1"));
      other.createStatement().execute("UPDATE wide SET amount = 0 WHERE id = 1");
      other.commit();
      checkpoint.get(1, TimeUnit.MINUTES);
    }

    assertThat(db.rows("SELECT status, amount FROM wide")).containsExactly("b, 0", "b, 0", "b, 0");
    assertThat(job.restarts()).isZero();
  }

  /** R5, where no retry could hide a deadlock; and W13. */
  @Test
  void twoJobsWriteTheSameKeysInOppositeOrdersAndABackfillLoses() {
    String noRetries = ", 'connection.max-retry-timeout' = '0 s'";
    Session first = session(db.url(), noRetries);
    Session second = session(db.url(), noRetries);
    Script orders = orders(first);
    Script pay = second.script("pay", "id INT, amount INT, ver BIGINT", Mode.INSERTS);
    Job ordersJob = first.start(WRITE_ORDERS);
    Job payJob = second.start("INSERT INTO wide (id, amount, pay_ver) SELECT * FROM pay");
    ordersJob.commit(orders);
    payJob.commit(pay);

    for (long version = 91; version <= 100; version++) {
      for (int id = 0; id < 2000; id++) {
        orders.insert(id, "live", version);
        pay.insert(1999 - id, 7, version);
      }
    }
    ordersJob.commit(orders);
    payJob.commit(pay);
    String backfill = "INSERT INTO wide (id, status, order_ver) VALUES (1, 'history', 50)";
    first.execute(backfill, backfill);

    assertThat(
            db.rows(
                "SELECT status, order_ver, amount, pay_ver, count(*) FROM wide GROUP BY 1, 2, 3, 4"))
        .containsExactly("live, 100, 7, 100, 2000");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          varchar(3)              | abc | "abc "     | a text of 4 characters is too long for character varying(3)
          char(3)                 | abc | abcd       | value too long for type character(3)
          text CHECK (v <> 'bad') | abc | bad        | new row for relation
          text NOT NULL           | abc |            | null value in column
          jsonb                   | 1   | {          | invalid input syntax for type json
          numeric(2)              | 1   | 100        | numeric field overflow
          text                    | abc | with <NUL> | ""
          """)
  void aRejectedRowIsNamedWithItsColumnAndCause(
      String type, String good, String bad, String cause) {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, n int, v " + type + ")");
    Session sql =
        lake.streaming(1)
            .execute(
                "CREATE TEMPORARY TABLE t (id INT PRIMARY KEY NOT ENFORCED, n INT, v STRING) WITH ("
                    + db.options("t")
                    + ")");
    Script rows = sql.script("src", "id INT, n INT, v STRING", Mode.INSERTS);
    for (int id = 0; id < 100; id++) {
      rows.insert(id, 1, id != 37 ? good : bad == null ? null : bad.replace("<NUL>", "\0"));
    }

    // The stream goes on, and no checkpoint comes.
    Job job = sql.start("INSERT INTO t SELECT * FROM src");

    assertThatThrownBy(job::awaitEnd)
        .hasStackTraceContaining(
            "Cannot write key (id=37) to " + db.schema() + ".t: in column `v`, " + cause);
    assertThat(db.rows("SELECT v FROM t WHERE id = 37")).isEmpty();
  }
}
