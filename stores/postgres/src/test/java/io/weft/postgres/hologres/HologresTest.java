package io.weft.postgres.hologres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.group.GroupOptions;
import io.weft.core.group.PlainTable;
import io.weft.core.group.WideTable;
import io.weft.core.store.Workers;
import io.weft.postgres.Database;
import io.weft.postgres.Link;
import io.weft.postgres.Plain;
import io.weft.postgres.Server;
import io.weft.postgres.read.PostgresQuery;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.table.TableName;
import io.weft.postgres.write.PostgresWriter;
import io.weft.postgres.write.WriteMode;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the dialect asks of a session, and what it refuses before the first row. */
class HologresTest {
  @RegisterExtension final Database db = new Database();
  @RegisterExtension final StandIn hologres = new StandIn(db);

  @Test
  void aSessionTurnsOnWhatItsReleaseHas() throws SQLException {
    hologres.release("3.1.40");
    hologres.server().connect().close();
    assertThat(hologres.statements())
        .contains("SET hg_experimental_enable_fixed_dispatcher_for_multi_values = on")
        .noneMatch(sql -> sql.contains("expression"));

    hologres.release("4.0.0");
    hologres.server().connect().close();
    assertThat(hologres.statements())
        .contains("SET hg_experimental_enable_fixed_plan_expression = on");
  }

  @Test
  void anotherServerIsRefused() {
    Server postgres = new Server(db.url(), Map.of("user", "postgres"), new Hologres());
    assertThatThrownBy(postgres::connect).hasMessageContaining("use 'weft-postgres'");

    hologres.release("next");
    assertThatThrownBy(hologres.server()::connect).hasMessageContaining("names no release");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          1.3.34 | 1.3.35 | v int            | v INT              |     | Weft needs Hologres 1.3.35, and this is 1.3.34
          2.1.39 | 2.2.0  | v time           | v TIME             |     | writing column `v` of type time without time zone needs Hologres 2.2.0
          3.1.99 | 3.10.0 | v int, w int     | v INT, w INT       | v,w | a sequence of several columns needs Hologres 3.2.0
          4.0.0  |        | v uuid           | v STRING           |     | column `v` is uuid, which Fixed Plan does not take
          4.0.0  |        | v date[]         | v ARRAY<DATE>      |     | column `v` is date[], which Fixed Plan does not take
          4.0.0  |        | v int, m money   | v INT              |     | column `m` is money
          """)
  void aWriteOutsideFixedPlanIsRefused(
      String release,
      String enough,
      String stored,
      String declared,
      String sequence,
      String expected)
      throws IOException {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, " + stored + ")");
    PostgresWriter writer = writer(declared, sequence, WriteMode.Removal.IGNORED);

    hologres.release(release);
    assertThatThrownBy(writer::open).hasMessageContaining(expected);

    if (enough != null) {
      hologres.release(enough);
      writer.open().close();
    }
  }

  @Test
  void aDeleteWithSeveralComparisonsIsRefused() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v int, w int)");
    assertThatThrownBy(writer("v INT, w INT", "v,w", WriteMode.Removal.ALWAYS)::open)
        .hasMessageContaining("a delete would compare the sequence columns `v`, `w`");
  }

  @Test
  void aTextSequenceNeedsADatabaseThatOrdersByBytes() throws IOException {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v text)");
    PostgresWriter writer = writer("v STRING", "v", WriteMode.Removal.ALWAYS);
    writer.open().close();

    db.execute(
        "CREATE OR REPLACE VIEW pg_database AS SELECT current_database() datname, 'en_US'::text datcollate");
    assertThatThrownBy(writer::open)
        .hasMessageContaining("`v` is text, which the database orders by en_US");
  }

  @Test
  void aViewIsNotWritten() {
    db.execute("CREATE TABLE real (id int, v int)", "CREATE VIEW t AS SELECT * FROM real");
    DeclaredTable table = declare("v INT", List.of());
    assertThatThrownBy(writer(table, null, WriteMode.Removal.IGNORED)::open)
        .hasMessageContaining("Fixed Plan writes to no view");
  }

  @Test
  void aLookupThatTheServerCannotBatchIsRefused() throws IOException {
    db.execute("CREATE TABLE t (id int, v int, ts timestamp, PRIMARY KEY (id, v))");
    DeclaredTable table = declare("v INT NOT NULL, ts TIMESTAMP(3)", List.of("id", "v"));
    var reader = new PostgresQuery(table, List.of(0, 1, 2), List.of(), 1).keyReader();

    hologres.release("3.0.15");
    reader.open(List.of(0)).close();
    assertThatThrownBy(() -> reader.open(List.of(1, 0)))
        .hasMessageContaining("a key of several columns needs Hologres 3.0.16, and this is 3.0.15");
    hologres.release("3.0.16");
    reader.open(List.of(1, 0)).close();
    assertThatThrownBy(() -> reader.open(List.of(2))).hasMessageContaining("by column `ts`");
  }

  @Test
  void aMissingTableGetsItsStatementsWithProperties() throws Exception {
    try (Link link = hologres.server().connect()) {
      DeclaredTable table = declare("v INT", List.of("id"));
      String message = assertThatThrownBy(() -> table.bind(link)).actual().getMessage();
      db.execute(message.substring(message.indexOf('\n')));
    }
    assertThat(db.rows("SELECT * FROM hg_properties"))
        .containsExactly("t, orientation, row,column");
  }

  @ParameterizedTest
  @CsvSource({
    "HG000, internal error, true",
    "XX000, the requested table name: t mismatches the version of the table, true",
    "08006, broken, true",
    "22P02, invalid input: Resource busy, false",
    "42501, permission denied, false"
  })
  void passingFailuresAreTriedAgain(String state, String message, boolean again) {
    assertThat(new Hologres().isTransient(new SQLException(message, state))).isEqualTo(again);
  }

  @Test
  void proposesNoStatementThatHologresLacks() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v int)");

    assertThatThrownBy(writer("v INT, w INT", null, WriteMode.Removal.IGNORED)::open)
        .hasMessageContaining("ADD COLUMN \"w\" integer;");
    assertThatThrownBy(writer("v STRING, w INT", null, WriteMode.Removal.IGNORED)::open)
        .hasMessageContainingAll(
            "column `v` is integer", "column `w` is missing", "rebuild the table or create it anew")
        .hasMessageNotContaining("ALTER COLUMN");
  }

  @Test
  void aNewJobWaitsForTheStatementsOfTheJobBefore() throws Exception {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text)",
        "CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN new; END'",
        "CREATE TRIGGER held BEFORE INSERT ON t FOR EACH ROW WHEN (new.v = 'old') EXECUTE FUNCTION hold()",
        "SELECT pg_advisory_lock(1)");
    Plain table = Plain.of(hologres.server(), "id INT NOT NULL, v STRING");
    Thread failed = writing(table, "old");
    Awaitility.await().until(() -> !db.rows("SELECT 1 FROM pg_locks WHERE NOT granted").isEmpty());
    Workers.stop(List.of(failed));

    Thread restarted = writing(table, "new");
    String looking = "SELECT 1 FROM pg_stat_activity WHERE query LIKE 'SELECT pid, coalesce%'";
    Awaitility.await().until(() -> !restarted.isAlive() || !db.rows(looking).isEmpty());
    db.execute("SELECT pg_advisory_unlock(1)");
    Awaitility.await().until(() -> !restarted.isAlive() && db.connections() == 0);

    assertThat(db.rows("SELECT v FROM t")).containsExactly("new");
  }

  private static Thread writing(Plain table, String value) {
    Callable<String> write =
        () -> {
          table.write(Plain.row(1, value));
          return value;
        };
    return Workers.start(value, new FutureTask<>(write));
  }

  private PostgresWriter writer(String columns, String sequence, WriteMode.Removal removal) {
    return writer(declare(columns, List.of("id")), sequence, removal);
  }

  private static PostgresWriter writer(
      DeclaredTable table, String sequence, WriteMode.Removal removal) {
    Map<String, String> options =
        sequence == null ? Map.of() : Map.of("fields." + sequence + ".sequence-group", "");
    WideTable written =
        new PlainTable("t", table.type(), table.key(), GroupOptions.groups(options), false, false)
            .writing(table.type().getFieldNames());
    return new PostgresWriter(table, written, new WriteMode(false, removal, false));
  }

  private DeclaredTable declare(String columns, List<String> key) {
    RowType type =
        (RowType)
            LogicalTypeParser.parse(
                "ROW<id INT NOT NULL, " + columns + ">", getClass().getClassLoader());
    return new DeclaredTable(
        hologres.server(),
        new TableName("", "t"),
        type,
        key,
        List.of(),
        null,
        false,
        1,
        Duration.ZERO);
  }
}
