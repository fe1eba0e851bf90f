package io.weft.postgres.log;

import static io.weft.postgres.log.Reading.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.core.port.ChangeLog;
import io.weft.core.store.Workers;
import io.weft.postgres.Database;
import io.weft.postgres.Dialect;
import io.weft.postgres.Relay;
import io.weft.postgres.Server;
import io.weft.postgres.log.LogOptions.Start;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The changelog's port, cut off and disturbed at chosen places. */
class PostgresLogTest {
  private static final ChangeLog.Readers ONE = new ChangeLog.Readers(1, true, true);

  @RegisterExtension final Database db = new Database();

  @BeforeEach
  void createTable() {
    db.execute("CREATE TABLE t (id text COLLATE \"und-x-icu\" PRIMARY KEY, v int, other int)")
        .publish("t");
  }

  private ChangeLog<Position> log(String url, String table, Start start, String slot, long lsn) {
    Server server = new Server(url, Map.of("user", "postgres"), new Dialect.Postgres());
    return new PostgresLog(
        Reading.query(server, table), new LogOptions(start, lsn, slot, null, 25, false));
  }

  private ChangeLog<Position> log(String url) {
    return log(url, "t", Start.INITIAL, null, 0);
  }

  private Reading follow(ChangeLog<Position> log) throws IOException {
    return new Reading(log, log.start(ONE)).awaitLog();
  }

  /** Applies changes, each of which must find its row as it says. */
  private static List<String> fold(List<String> changes) {
    Map<String, String> rows = new HashMap<>();
    for (String change : changes) {
      String[] sides = change.split(" ?> ?", -1);
      if (!sides[0].isEmpty()) {
        assertThat(rows.remove(sides[0].split("=", -1)[0])).as(change).isEqualTo(sides[0]);
      }
      if (!sides[1].isEmpty()) {
        assertThat(rows.put(sides[1].split("=", -1)[0], sides[1])).as(change).isNull();
      }
    }
    return List.copyOf(rows.values());
  }

  /** The collation sorts a1 before B1 before c1, and their bytes do not. */
  @Test
  void aChangeCountsOnlyIfItsKeysChunkDidNotSeeIt() throws Exception {
    db.execute(
        "INSERT INTO t SELECT letter || n, 0 FROM unnest('{a,B,c,D}'::text[]) letter, generate_series(10, 29) n");
    ChangeLog<Position> log = log(db.url());
    List<Position> at = log.start(ONE);
    List<String> all = new ArrayList<>();
    try (Connection slow = db.connect();
        Statement open = slow.createStatement()) {
      slow.setAutoCommit(false);
      open.execute("INSERT INTO t VALUES ('a1', 7), ('c1', 7), ('e1', 7)");
      for (int round = 0; round < 4; round++) {
        try (Reading reading = new Reading(log, at, 15).awaitHeld()) {
          at = reading.positions();
          all.addAll(reading.changes);
        }
        db.execute(
            "UPDATE t SET v = v + 1",
            "UPDATE t SET id = 'z%d' WHERE id = 'a1%1$d'".formatted(round),
            "UPDATE t SET id = 'A%d' WHERE id = 'D2%1$d'".formatted(round));
        if (round == 1) {
          slow.commit();
        }
      }
    }
    assertThat(at.get(0).chunks()).hasSize(4);
    try (Reading reading = new Reading(log, at).awaitLog()) {
      db.execute("INSERT INTO t VALUES ('end', 0)");
      reading.until(() -> reading.changes.contains("> end=0"));
      all.addAll(reading.changes);
      assertThat(reading.positions().get(0).chunks()).as("chunks that the log is past").isEmpty();
    }
    assertThat(fold(all))
        .containsExactlyInAnyOrderElementsOf(db.rows("SELECT id || '=' || v FROM t"));
  }

  @Test
  void resumesWithinATransactionAndOverLostConnections() throws Exception {
    db.execute("INSERT INTO t SELECT n, 0 FROM generate_series(1, 300) n");
    try (Relay relay = new Relay(db.port())) {
      ChangeLog<Position> log = log(db.url(relay.port()));
      List<String> all = new ArrayList<>();
      List<Position> at;
      try (Reading reading = new Reading(log, log.start(ONE), 5).awaitHeld()) {
        cut(relay, reading);
        reading.awaitLog();
        at = reading.positions();
        all.addAll(reading.changes);
      }
      db.execute(
          "UPDATE t SET v = 1; INSERT INTO t SELECT n, 2 FROM generate_series(301, 20000) n");
      try (Reading reading = new Reading(log, at, 100).awaitHeld()) {
        at = reading.checkpoint();
        all.addAll(reading.changes);
        String confirmed = Lsn.print(at.get(0).lsn());
        await(() -> db.slots("confirmed_flush_lsn").equals(List.of(confirmed)));
      }
      assertThat(at.get(0).changes()).isBetween(100L, 110L);
      try (Reading reading = new Reading(log, at, 100).awaitHeld()) {
        cut(relay, reading);
        db.execute("DELETE FROM t WHERE id = '1'");
        reading.until(() -> reading.changes.contains("1=1 >"));
        all.addAll(reading.changes);
      }
      assertThat(all).hasSize(300 + 20_000 + 1);
      assertThat(fold(all)).hasSize(19_999);
    }
  }

  @Test
  void connectsAgainIfAMessageBreaksOff() throws Exception {
    db.execute("ALTER TABLE t ADD large text");
    String url = db.url() + "&socketTimeout=1&socketFactory=" + LossySockets.class.getName();
    try (Reading reading = new Reading(log(url), log(db.url()).start(ONE)).awaitLog()) {
      LossySockets.ARMED.set(true);
      db.execute("INSERT INTO t VALUES ('a', 1, 0, repeat('x', 500000))");

      assertThat(reading.awaitChanges(1)).containsExactly("> a=1");
      assertThat(LossySockets.ARMED).isFalse();
    }
  }

  private static void cut(Relay relay, Reading reading) {
    relay.setDown(true);
    relay.setDown(false);
    reading.resume();
  }

  @Test
  void theSlotFollowsOnlyCheckpointsAndOutlastsBackPressure() throws Exception {
    ChangeLog<Position> log = log(db.url() + "&options=-c%20wal_sender_timeout=1500");
    List<Position> start = log.start(ONE);
    try (Reading reading = new Reading(log, start, 1)) {
      db.execute("INSERT INTO t VALUES ('a', 1)");
      reading.awaitHeld();
      String unmoved = db.slots("active_pid").get(0) + ", " + Lsn.print(start.get(0).lsn());
      Awaitility.await()
          .during(Duration.ofSeconds(2))
          .until(() -> db.slots("active_pid, confirmed_flush_lsn").equals(List.of(unmoved)));
      reading.resume();

      db.execute("CREATE TABLE elsewhere AS SELECT 1");
      String end = db.value("SELECT pg_current_wal_insert_lsn()");
      reading.until(() ->
          !reading.checkpoint().isEmpty()
              && db.slots("confirmed_flush_lsn >= '" + end + "'").equals(List.of("t")));
    }
    assertThat(new Reading(log, start).awaitEnd())
        .hasMessageContainingAll("Cannot follow t from", "has moved on to", "Start the job anew");
    log.abandon(start);
    assertThat(db.slots("slot_name")).isEmpty();
    assertThat(new Reading(log, start).awaitEnd())
        .hasMessageContaining(start.get(0).slot().name() + " does not exist");
  }

  @Test
  void aNamedSlotIsSharedOnlyOnPurpose() throws Exception {
    db.execute("INSERT INTO t VALUES ('old', 0)");
    ChangeLog<Position> latest = log(db.url(), "t", Start.LATEST_OFFSET, "named", 0);
    List<Position> start = latest.start(ONE);
    assertThatThrownBy(() -> latest.start(ONE))
        .hasMessageContaining("SELECT pg_drop_replication_slot('named');");
    db.execute("INSERT INTO t VALUES ('a', 1)");
    long between = Lsn.parse(db.value("SELECT pg_current_wal_insert_lsn()"));
    db.execute("INSERT INTO t VALUES ('b', 2)");

    try (Reading reading = new Reading(latest, start)) {
      assertThat(reading.awaitChanges(2)).containsExactly("> a=1", "> b=2");
    }
    try (Reading reading = follow(log(db.url(), "t", Start.SPECIFIC_OFFSET, "named", between))) {
      assertThat(reading.awaitChanges(1)).containsExactly("> b=2");
    }
    ChangeLog<Position> committed = log(db.url(), "t", Start.COMMITTED_OFFSET, "named", 0);
    committed.abandon(committed.start(ONE));
    try (Reading reading = follow(committed)) {
      assertThat(reading.awaitChanges(2)).containsExactly("> a=1", "> b=2");
    }
    assertThatThrownBy(() -> log(db.url(), "t", Start.SPECIFIC_OFFSET, "named", 1).start(ONE))
        .hasMessageContaining("'scan.startup.lsn' is 0/1");
    assertThatThrownBy(() -> log(db.url(), "t", Start.COMMITTED_OFFSET, "other", 0).start(ONE))
        .hasMessageContaining("no such slot");
  }

  @Test
  void aStartThatIsInterruptedLeavesNoSlot() throws Exception {
    try (Connection slow = db.connect();
        Statement open = slow.createStatement()) {
      slow.setAutoCommit(false);
      open.execute("INSERT INTO t VALUES ('a', 1)");
      ChangeLog<Position> log = log(db.url());
      CompletableFuture<Throwable> failure = new CompletableFuture<>();
      Thread starting =
          Workers.start("start", () -> failure.complete(catchThrowable(() -> log.start(ONE))));
      await(() -> !db.rows("SELECT 1 FROM pg_locks WHERE NOT granted").isEmpty());
      Workers.stop(List.of(starting));
      assertThat(failure.join()).isInstanceOf(InterruptedIOException.class);
      await(() -> db.slots("slot_name").isEmpty());
    }
  }

  @Test
  void aTemporarySlotEndsWithItsConnection() throws Exception {
    db.execute("INSERT INTO t VALUES ('a', 1)");
    ChangeLog<Position> log = log(db.url());
    try (Reading reading =
        new Reading(log, log.start(new ChangeLog.Readers(2, false, false))).awaitLog()) {
      db.execute("UPDATE t SET v = 2");
      assertThat(reading.awaitChanges(2)).containsExactly("> a=1", "a=1 > a=2");
      assertThat(db.slots("temporary, pg_terminate_backend(active_pid)")).containsExactly("t, t");
      assertThat(reading.awaitEnd())
          .hasMessageContaining("was temporary, as the job took no checkpoints");
    }
  }

  /** With chunks of the default size, these would be the chunks of 80 million rows. */
  @Test
  void aCheckpointStaysSmall() throws Exception {
    db.execute("INSERT INTO t SELECT n, 0 FROM generate_series(1, 20000) n");
    ChangeLog<Position> log = log(db.url());
    try (Reading reading = new Reading(log, log.start(ONE), 20_000).awaitHeld()) {
      Position position = reading.positions().get(0);
      assertThat(position.chunks()).hasSizeBetween(100, 200);
      assertThat(log.positions().serialize(position)).hasSizeLessThan(10_000);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ALTER TABLE p DROP v; ALTER TABLE p ADD v int       | its column `v` has been dropped, renamed or given another type
          ALTER TABLE p RENAME TO q; CREATE TABLE p (LIKE q)  | it has been dropped, renamed or replaced
          ALTER PUBLICATION p DROP TABLE p; ALTER PUBLICATION p ADD TABLE p | it has been taken out of the publication p
          ALTER TABLE p ALTER v TYPE int USING v * 100        | its column `v` has been rewritten by ALTER TABLE
          DROP TABLE p_a                                      | a partition has been dropped, detached
          TRUNCATE p_a                                        | it has been truncated
          ALTER TABLE p ATTACH PARTITION full_b FOR VALUES IN ('b') | full_b has been attached with rows
          CREATE TABLE p_c PARTITION OF p DEFAULT; INSERT INTO p VALUES ('c', 1); DELETE FROM p_c | "p_c"" REPLICA IDENTITY FULL;"
          """)
  void failsWhereTheLogDoesNotTellAll(String statements, String message) throws Exception {
    partitioned();
    db.execute("CREATE TABLE full_b (LIKE p)", "INSERT INTO full_b VALUES ('b', 1)");
    ChangeLog<Position> log = log(db.url(), "p", Start.LATEST_OFFSET, null, 0);
    List<Position> start = log.start(ONE);
    db.execute(statements);
    try (Reading reading = new Reading(log, start)) {
      assertThat(reading.awaitEnd())
          .hasMessageContainingAll("any further", message, "Start the job anew");
    }
  }

  @Test
  void followsANewEnumLabelButNotARenamedOne() throws Exception {
    db.execute("CREATE TYPE mood AS ENUM ('a')", "CREATE TABLE e (id mood PRIMARY KEY, v int)")
        .publish("e");
    try (Reading reading = follow(log(db.url(), "e", Start.INITIAL, null, 0))) {
      db.execute("ALTER TYPE mood ADD VALUE 'b' BEFORE 'a'", "INSERT INTO e VALUES ('b', 1)");
      assertThat(reading.awaitChanges(1)).containsExactly("> b=1");

      db.execute("ALTER TYPE mood RENAME VALUE 'b' TO 'c'");
      assertThat(reading.awaitEnd())
          .hasMessageContaining("its column `id` has a renamed enum label");
    }
  }

  @Test
  void aServerCanShutDownWithChangesThatNoCheckpointHasConfirmed() throws Exception {
    try (EmbeddedPostgres own =
            EmbeddedPostgres.builder().setServerConfig("wal_level", "logical").start();
        Connection connection = own.getPostgresDatabase().getConnection();
        Statement sql = connection.createStatement()) {
      sql.execute(
          "CREATE TABLE t (id text PRIMARY KEY, v int); ALTER TABLE t REPLICA IDENTITY FULL; CREATE PUBLICATION t FOR TABLE t");
      ResultSet file =
          sql.executeQuery("SELECT split_part(pg_read_file('postmaster.pid'), E'\\n', 1)");
      file.next();
      ProcessHandle server = ProcessHandle.of(file.getLong(1)).orElseThrow();
      try (Reading reading = follow(log(own.getJdbcUrl("postgres", "postgres")))) {
        reading.checkpoint();
        sql.execute("INSERT INTO t VALUES ('a', 1)");
        reading.awaitChanges(1);
        String confirmed = "SELECT 1 FROM pg_stat_replication WHERE flush_lsn IS NOT NULL";
        reading.until(() -> sql.executeQuery(confirmed).next());

        // A fast shutdown. The read must still be trying again when it is over.
        new ProcessBuilder("sh", "-c", "kill -INT " + server.pid()).start().waitFor();
        reading.until(() -> server.children().findAny().isEmpty());
      }
    }
  }

  private void partitioned() {
    db.execute(
            "CREATE TABLE p (id text PRIMARY KEY, v int) PARTITION BY LIST (id)",
            "CREATE TABLE p_a PARTITION OF p FOR VALUES IN ('a')",
            "ALTER TABLE p_a REPLICA IDENTITY FULL")
        .execute("CREATE PUBLICATION p FOR TABLE p");
  }

  @Test
  void followsNewPartitionsAndHarmlessChangesUntilOneMatters() throws Exception {
    partitioned();
    db.execute(
        "INSERT INTO p VALUES ('a', 1)",
        "CREATE TABLE p_b (extra int, v int, id text NOT NULL)",
        "ALTER TABLE p_b DROP extra, REPLICA IDENTITY FULL");
    try (Reading reading = follow(log(db.url(), "p", Start.INITIAL, null, 0))) {
      db.execute(
          "ALTER TABLE p ATTACH PARTITION p_b FOR VALUES IN ('b')",
          "UPDATE p SET id = 'b'",
          "ALTER TABLE p ADD more text DEFAULT 'x', ALTER v TYPE bigint",
          "ALTER TABLE p ALTER v SET STATISTICS 5",
          "VACUUM FULL p",
          "UPDATE p SET v = 2");
      assertThat(reading.awaitChanges(4)).containsExactly("> a=1", "a=1 >", "> b=1", "b=1 > b=2");
      db.execute("ALTER TABLE p ALTER v TYPE numeric");
      assertThat(reading.awaitEnd()).hasMessageContaining("its column `v`");
    }
  }
}
