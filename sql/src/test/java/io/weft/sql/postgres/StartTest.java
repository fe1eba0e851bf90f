package io.weft.sql.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.postgres.Database;
import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Prober;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.nio.file.Path;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is checked before the first row, and what the messages keep to themselves. */
class StartTest {
  private static final String SECRET = "s3cr3t";

  @RegisterExtension final Database db = new Database();
  @RegisterExtension final Lake lake = new Lake();

  @AfterEach
  void turnTlsOff() {
    Tls.switchTo("off", db);
  }

  @Test
  void theStatementsInTheMessageMendTheTable() {
    db.execute(
        "CREATE TABLE t (id int, status int, order_ver bigint, total numeric(10, 1), seen timestamp(0), pay_ver bigint DEFAULT 0, foreign_group int NOT NULL)",
        "INSERT INTO t VALUES (1, 5, 9, 0, NULL, NULL, 1)");
    Session sql =
        lake.streaming(1)
            .execute(
                """
                CREATE TEMPORARY TABLE t (id INT PRIMARY KEY NOT ENFORCED, status STRING, order_ver BIGINT,
                  total DECIMAL(10, 2), seen TIMESTAMP(3), amount INT, pay_ver BIGINT)
                WITH (%s, 'weft.join' = 'left', 'fields.order_ver.sequence-group' = 'status,total,seen', 'fields.pay_ver.sequence-group' = 'amount')
                """
                    .formatted(db.options("t")));
    String insert =
        "INSERT INTO t (id, status, order_ver, total, seen) VALUES (1, 'late', 1, 1, CAST(NULL AS TIMESTAMP)), (2, 'a', 1, 1.25, CAST(NULL AS TIMESTAMP))";

    String message = rootMessage(() -> sql.execute(insert));

    assertThat(message)
        .contains(
            "column `status` is integer, but declared as STRING",
            "column `amount` is missing",
            "column `total` is numeric(10,1), but declared as DECIMAL(10, 2), whose values the server would round",
            "column `seen` is timestamp(0) without time zone",
            "column `pay_ver` has a default",
            "column `foreign_group` is NOT NULL",
            "the declared key is [id], but it has none",
            "ALTER TABLE \"" + db.schema() + "\".\"t\" ADD COLUMN \"amount\" integer;");
    db.execute(message.substring(message.indexOf('\n')));
    sql.execute(insert);
    assertThat(db.rows("SELECT id, status, total FROM t"))
        .containsExactlyInAnyOrder("1, 5, 0.00", "2, a, 1.25");
  }

  @Test
  void theStatementsInTheMessageAddAStream() {
    String ddl =
        "CREATE TEMPORARY TABLE %s (id INT PRIMARY KEY NOT ENFORCED, status STRING, ov BIGINT%s) WITH (%s, 'weft.join' = 'left', 'weft.create-table' = 'true', 'fields.ov.sequence-group' = 'status'%s)";
    Session sql =
        lake.streaming(1)
            .execute(
                ddl.formatted("narrow", "", db.options("t"), ""),
                ddl.formatted(
                    "wider",
                    ", amount INT, pv BIGINT",
                    db.options("t"),
                    ", 'fields.pv.sequence-group' = 'amount'"),
                "INSERT INTO narrow VALUES (1, 'a', 1)");
    String insert = "INSERT INTO wider (id, amount, pv) VALUES (1, 7, 1)";

    String message = rootMessage(() -> sql.execute(insert));
    db.execute(message.substring(message.indexOf('\n')));

    sql.execute(insert, "INSERT INTO narrow VALUES (1, 'b', 2)");
    assertThat(db.rows("SELECT id, status, ov, amount, pv FROM t"))
        .containsExactly("1, b, 2, 7, 1");
  }

  @Test
  void aMissingTableGetsItsCreateStatementAndALookupFailsBeforeItsFirstProbe() {
    Session sql =
        lake.streaming(1)
            .execute(
                "CREATE TEMPORARY TABLE dim (id INT PRIMARY KEY NOT ENFORCED, v STRING) WITH (%s, 'lookup.max-retries' = '0')"
                    .formatted(db.options("dim")));
    Job lookup = Prober.leftJoin(sql, "INT", "d.v", "dim", "f.k = d.id").job();
    assertThatThrownBy(lookup::awaitEnd).hasStackTraceContaining("Cannot find table dim on");

    String message = rootMessage(() -> sql.execute("INSERT INTO dim VALUES (1, 'a')"));

    assertThat(message).contains("Set 'weft.create-table' = 'true', or run:");
    db.execute(message.substring(message.indexOf('\n')));
    sql.execute("INSERT INTO dim VALUES (1, 'a')");
    assertThat(db.rows("SELECT * FROM dim")).containsExactly("1, a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          v INT           | 'weft.cahce' = 'full'                                   | Did you mean 'weft.cache'?
          v INT           | 'sink.on-conflict' = 'ignore'                           | Did you mean 'sink.on-conflict-action'?
          v INT           | 'connection.pool.size' = '0'                            | Use at least 1
          v INT           | 'connection.pool.size' = '1001'                         | it must be at most 1000
          v INT           | 'publication.name' = ''                                 | a name has 1 to 63 bytes
          v INT           | 'sink.delete-strategy' = 'never'                        | Cannot use 'sink.delete-strategy' = 'never'
          v INT           | 'sink.on-conflict-action' = 'ignore'                    | its input has updates or deletes
          v INT           | 'fields.v.aggregate-function' = 'sum'                   | 'fields.v.aggregate-function'
          v INT           | 'fields.w.sequence-group' = 'v'                         | unknown column `w`
          v INT, w INT    | 'weft.join' = 'left', 'fields.v.sequence-group' = ''    | column `w` is in no group
          v INT           | 'weft.join' = 'left', 'fields.v.sequence-group' = '', 'sink.on-conflict-action' = 'replace' | follows the rules of its groups
          v MAP<INT, INT> | 'username' = 'me'                                       | the server has no type like MAP<INT, INT>
          v TIMESTAMP(9)  | 'username' = 'me'                                       | the server keeps microseconds
          """)
  void aDeclarationIsRefusedAtPlanningAndItsPasswordIsNotShown(
      String columns, String options, String expected) {
    Session sql = lake.streaming(1);
    sql.script("src", "id INT PRIMARY KEY NOT ENFORCED, " + columns, Script.Mode.CDC);
    sql.execute(
        """
        CREATE TEMPORARY TABLE t (id INT PRIMARY KEY NOT ENFORCED, %s)
        WITH ('connector' = 'weft-postgres', 'url' = '%s&password=%s', 'table-name' = 't', %s)
        """
            .formatted(columns, db.url(), SECRET, options));

    Throwable refusal = catchThrowable(() -> sql.explain("INSERT INTO t SELECT * FROM src"));

    assertThat(ExceptionUtils.stringifyException(refusal))
        .contains(expected)
        .doesNotContain(SECRET);
  }

  @Test
  void passwordsAndTlsOptionsReachTheDriverAndNoPlanOrError() throws Exception {
    String role = db.schema();
    Path certificate = Tls.require(db, role);
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text)",
        "CREATE ROLE %s LOGIN SUPERUSER PASSWORD '%s'".formatted(role, SECRET));
    Session sql =
        lake.streaming(1)
            .execute(
                """
                CREATE TEMPORARY TABLE t (id INT PRIMARY KEY NOT ENFORCED, v STRING)
                WITH ('connector' = 'weft-postgres', 'url' = '%s&sslrootcert=%s', 'table-name' = 't',
                  'username' = '%s', 'password' = '%s', 'properties.sslmode' = 'verify-full')
                """
                    .formatted(db.url(), certificate, role, SECRET));
    String copy =
        "INSERT INTO t SELECT f.id + 1, d.v FROM (SELECT *, PROCTIME() pt FROM (VALUES (1), (2)) v(id)) f JOIN t FOR SYSTEM_TIME AS OF f.pt d ON f.id = d.id";

    sql.execute("INSERT INTO t VALUES (1, 'a')");

    assertThat(db.rows("SELECT * FROM t")).containsExactly("1, a");
    db.publish("t");
    Changes changes = sql.stream("SELECT * FROM t");
    changes.await(1);
    db.execute("INSERT INTO t SELECT id, 'b' FROM generate_series(2, 2000) id");
    assertThat(changes.await(2000)).hasSize(2000).endsWith("+I[2000, b]");
    changes.job().cancel();
    assertThat(sql.explain(copy)).contains("LookupJoin").doesNotContain(SECRET);
    assertThatThrownBy(() ->
            sql.execute(
                "INSERT INTO t /*+ OPTIONS('properties.sslmode' = 'disable') */ VALUES (1, 'b')"))
        .hasStackTraceContaining("pg_hba.conf rejects connection");
    db.execute("ALTER ROLE " + role + " PASSWORD 'another'");
    assertThat(
            ExceptionUtils.stringifyException(
                catchThrowable(() -> sql.execute("INSERT INTO t VALUES (1, 'b')"))))
        .contains("password authentication failed")
        .doesNotContain(SECRET);
  }

  private static String rootMessage(Runnable failing) {
    return assertThatThrownBy(failing::run).rootCause().actual().getMessage();
  }
}
