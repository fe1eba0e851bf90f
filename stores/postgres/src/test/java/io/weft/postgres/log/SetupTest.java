package io.weft.postgres.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.core.port.ChangeLog;
import io.weft.postgres.Database;
import io.weft.postgres.Dialect;
import io.weft.postgres.Link;
import io.weft.postgres.Server;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a server or table that is not ready is told. */
class SetupTest {
  @RegisterExtension final Database db = new Database();

  private static List<Position> start(Server server, String publication) throws IOException {
    return new PostgresLog(
            Reading.query(server, "t"),
            new LogOptions(LogOptions.Start.INITIAL, 0, null, publication, 100, false))
        .start(new ChangeLog.Readers(1, true, true));
  }

  private static List<String> statements(Server server, String publication) {
    return catchThrowable(() -> start(server, publication)).getMessage().lines().skip(1).toList();
  }

  @Test
  void givesStatementsAfterWhichItStarts() throws Exception {
    String role = db.schema();
    db.execute(
        "CREATE TABLE t (id text PRIMARY KEY, v int) PARTITION BY LIST (id)",
        "CREATE UNLOGGED TABLE \"t'a\" PARTITION OF t DEFAULT",
        "CREATE PUBLICATION leaves_out FOR TABLE t WITH (publish = 'insert, update')",
        "CREATE PUBLICATION \"o'ther\" WITH (publish_via_partition_root)",
        "CREATE ROLE " + role + " LOGIN",
        "GRANT USAGE ON SCHEMA %s TO %1$s; GRANT SELECT ON t TO %1$s".formatted(role));
    Server server = new Server(db.url(), Map.of("user", role), new Dialect.Postgres());

    assertThat(statements(server, null))
        .containsExactly(
            "ALTER ROLE \"%s\" REPLICATION;".formatted(role),
            "ALTER TABLE \"%s\".\"t\" REPLICA IDENTITY FULL;".formatted(role),
            "ALTER TABLE \"%s\".\"t'a\" REPLICA IDENTITY FULL;".formatted(role),
            "ALTER TABLE \"%s\".\"t'a\" SET LOGGED;".formatted(role),
            "CREATE PUBLICATION \"weft_%s_t\" FOR TABLE \"%1$s\".\"t\";".formatted(role));
    assertThat(db.slots("slot_name")).isEmpty();
    statements(server, "o'ther").forEach(db::execute);

    List<Position> start = start(server, null);
    assertThat(start.get(0).slot().publication()).isEqualTo("o'ther");
    var log =
        new PostgresLog(
            Reading.query(server, "t"),
            new LogOptions(LogOptions.Start.INITIAL, 0, null, null, 100, false));
    try (Reading reading = new Reading(log, start).awaitLog()) {
      db.execute("INSERT INTO t VALUES ('a', 1)");
      assertThat(reading.awaitChanges(1)).containsExactly("> a=1");
    }
    db.execute("ALTER TABLE t ENABLE ROW LEVEL SECURITY");
    assertThatThrownBy(() -> start(server, null)).hasMessageContaining("it has row security");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          CREATE VIEW t AS SELECT 'a'::text id, 1 v | is a view or a foreign table
          CREATE TABLE t (id text PRIMARY KEY, v int); CREATE TABLE child () INHERITS (t) | child inherits from it
          CREATE TABLE t (id text PRIMARY KEY, v int GENERATED ALWAYS AS (1) STORED) | the generated column `v`
          CREATE TABLE t (id text UNIQUE, v int); ALTER TABLE t REPLICA IDENTITY FULL; CREATE PUBLICATION t FOR TABLE t | it has no primary key
          """)
  void refusesWhatHasNoWholeLog(String ddl, String message) {
    db.execute(ddl);
    assertThatThrownBy(() -> start(db.server(), null)).hasMessageContaining(message);
  }

  /** From PostgreSQL 18 on, the usual two statements would make the server refuse the update. */
  @Test
  void itsStatementsLeaveATableWithAGeneratedColumnWritable() throws Exception {
    db.execute(
        "CREATE TABLE t (id text PRIMARY KEY, v int, twice int GENERATED ALWAYS AS (2 * v) STORED)",
        "CREATE PUBLICATION another FOR TABLE t WITH (publish = 'update')",
        "INSERT INTO t VALUES ('a', 1)");

    statements(db.server(), null).forEach(db::execute);

    assertThat(db.rows("UPDATE t SET v = 2 RETURNING twice")).containsExactly("4");
    assertThat(start(db.server(), null)).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"*", "ANY 1 (other, \"%S\")"})
  void refusesToBeTakenForAStandby(String pattern) {
    String names = pattern.replace("%S", db.schema().toUpperCase(Locale.ROOT));
    db.execute("CREATE TABLE t (id text PRIMARY KEY, v int)").publish("t");
    try {
      setStandbys(names);
      assertThatThrownBy(() -> start(db.server(), null))
          .hasMessageContaining("synchronous_standby_names covers Weft's connections");
    } finally {
      setStandbys("");
    }
  }

  private void setStandbys(String names) {
    db.execute(
        "ALTER SYSTEM SET synchronous_standby_names = '" + names + "'", "SELECT pg_reload_conf()");
    Reading.await(() -> db.value("SHOW synchronous_standby_names").equals(names));
  }

  @Test
  void refusesToMakeATableWithAVirtualColumnUnwritable() {
    db.execute(
        "CREATE TABLE t (id text PRIMARY KEY, v int, twice int GENERATED ALWAYS AS (2 * v))");
    assertThatThrownBy(() -> start(db.server(), null))
        .hasMessageContaining("it has a virtual generated column");

    db.publish("t");
    assertThatThrownBy(() -> db.execute("UPDATE t SET v = 1"))
        .rootCause()
        .hasMessageContaining("cannot update table");
  }

  @Test
  void aKeyThatMayStillHoldNullsIsNone() {
    db.execute("CREATE TABLE t (id text UNIQUE, v int)", "ALTER TABLE t ADD NOT NULL id NOT VALID")
        .publish("t");

    assertThatThrownBy(() -> start(db.server(), null))
        .hasMessageContaining("it has no primary key");
  }

  /** A view stands in for the catalog of PostgreSQL 19. */
  @Test
  void aPublicationThatExceptsTheTableDoesNotCoverIt() throws Exception {
    db.execute(
        "CREATE TABLE t (id text PRIMARY KEY, v int)",
        "CREATE PUBLICATION others FOR ALL TABLES",
        "CREATE VIEW pg_publication_rel AS SELECT oid, oid AS prpubid, 't'::regclass::oid AS prrelid, true AS prexcept FROM pg_publication");
    try (Link link = db.server().connect()) {
      long table = Long.parseLong(link.value("SELECT 't'::regclass::oid"));
      assertThat(Publication.of(link, table, "others").getFirst().covers()).isTrue();

      link.query("SET search_path = " + db.schema() + ", pg_catalog");
      assertThat(Publication.of(link, table, "others").getFirst().covers()).isFalse();
    }
  }

  @Test
  void asksForALogicalLog() throws Exception {
    try (EmbeddedPostgres plain = EmbeddedPostgres.start()) {
      Server server =
          new Server(plain.getJdbcUrl("postgres", "postgres"), Map.of(), new Dialect.Postgres());
      try (Link link = server.connect()) {
        link.query("CREATE TABLE t (id text PRIMARY KEY, v int)");
      }
      assertThat(statements(server, null))
          .hasSize(3)
          .startsWith("ALTER SYSTEM SET wal_level = logical;");
    }
  }
}
