package io.weft.sql.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.postgres.Database;
import io.weft.sql.testing.Direct;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Results;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.flink.types.Row;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each plan is compiled in one session and run in others. */
class CompiledPlanTest {
  private static final String JOB =
      """
      STATEMENT SET BEGIN
      INSERT INTO wide (id, city, order_ver)
        SELECT /*+ LOOKUP('table' = 'd', 'shuffle' = 'true') */ o.id, d.city, o.ver FROM orders o
        LEFT JOIN dim /*+ OPTIONS('weft.wait-for-match' = '2 min', 'weft.cache' = 'full', 'weft.refresh-interval' = '50 ms') */
        FOR SYSTEM_TIME AS OF o.pt AS d ON o.customer = d.id AND d.kind = 0;
      INSERT INTO wide (id, amount, pay_ver) SELECT * FROM pay;
      INSERT INTO totals SELECT COALESCE(city, 'none'), SUM(amount), TRUE
        FROM wide /*+ OPTIONS('weft.join' = 'full') */ WHERE amount > 1 GROUP BY COALESCE(city, 'none');
      END
      """;

  @RegisterExtension final Database db = new Database();
  @RegisterExtension final Lake lake = new Lake();

  private Script orders;
  private Script pay;

  enum Store {
    PAIMON,
    POSTGRES,
    JDBC
  }

  /** Tables with a connector go in Flink's own catalog, and so are in the plan with their hints. */
  private Session session(Store store, boolean module) {
    Session sql = lake.streaming(2).set("pipeline.auto-generate-uids", "false");
    if (module || store == Store.JDBC) {
      sql.execute("LOAD MODULE weft");
    }
    if (store != Store.PAIMON) {
      sql.execute("USE CATALOG default_catalog");
    }
    String own = store == Store.PAIMON ? "" : ", 'weft.create-table' = 'true'";
    sql.execute(
        "CREATE TABLE IF NOT EXISTS dim (id INT PRIMARY KEY NOT ENFORCED, street STRING, city STRING, kind INT) WITH (%s)"
            .formatted(options(store, "dim")),
        """
        CREATE TABLE IF NOT EXISTS wide (id INT PRIMARY KEY NOT ENFORCED, city STRING, order_ver BIGINT, amount INT, pay_ver BIGINT)
        WITH (%s, 'weft.join' = 'left', 'fields.order_ver.sequence-group' = 'city', 'fields.pay_ver.sequence-group' = 'amount')
        """
            .formatted(options(store, "wide") + own),
        """
        CREATE TABLE IF NOT EXISTS totals (city STRING PRIMARY KEY NOT ENFORCED, amount INT, summed BOOLEAN)
        WITH (%s, 'weft.join' = 'full', 'fields.summed.arrival-group' = 'amount')
        """
            .formatted(options(store, "totals") + own));
    orders =
        sql.script(
            "orders", "id INT, customer INT, ver BIGINT, pt AS PROCTIME()", Script.Mode.INSERTS);
    pay = sql.script("pay", "id INT, amount INT, ver BIGINT", Script.Mode.CDC);
    // Order 2's customer fails the filter, order 3's is yet to come, and payment 4 has no order.
    orders.insert(1, 1, 1L).insert(2, 2, 1L).insert(3, 3, 1L);
    pay.insert(1, 10, 1L).insert(2, 20, 1L).insert(3, 40, 1L).insert(4, 80, 1L).insert(5, 1, 1L);
    return sql;
  }

  private String options(Store store, String table) {
    return switch (store) {
      case PAIMON -> "'bucket' = '2'";
      case POSTGRES -> db.options(table);
      case JDBC -> db.options(table).replace("weft-postgres", "jdbc") + ", 'password' = 'unused'";
    };
  }

  private void addCustomer(Store store, int id, String city, int kind) throws Exception {
    if (store == Store.PAIMON) {
      new Direct(lake, "dim").commit(Row.of(id, "x", city, kind));
    } else {
      db.execute("INSERT INTO dim VALUES (%d, 'x', '%s', %d)".formatted(id, city, kind));
    }
  }

  private String compile(Session sql, String statement) {
    Path plan = lake.directory().resolve("plan.json");
    sql.execute("COMPILE PLAN '" + plan + "' FOR " + statement);
    return "EXECUTE PLAN '" + plan + "'";
  }

  @ParameterizedTest
  @EnumSource
  void writesLookupsAndChangelogsKeepTheirHintsAndState(Store store) throws Exception {
    if (store != Store.PAIMON) {
      db.execute("CREATE TABLE dim (id int PRIMARY KEY, street text, city text, kind int)");
    }
    Callable<List<String>> totals =
        () ->
            store == Store.PAIMON
                ? new Direct(lake, "totals").rows("city", "amount")
                : db.rows("SELECT city, amount FROM totals ORDER BY city");
    String execute = compile(session(store, false), JOB);
    addCustomer(store, 1, "bern", 0);
    addCustomer(store, 2, "hidden", 1);

    Job first = session(store, false).submit(execute);
    first.commit(orders, pay);
    Results.await(first, totals, "bern, 10", "none, 140");
    String savepoint = first.stopWithSavepoint(lake.directory());
    addCustomer(store, 3, "rome", 0);

    Session again = session(store, true).set("execution.state-recovery.path", savepoint);
    pay.updateBefore(1, 10, 1L).updateAfter(1, 15, 2L);
    Results.await(again.submit(execute), totals, "bern, 15", "none, 100", "rome, 40");
  }

  @Test
  void plainPaimonTablesAreWrittenAsTheyLieNow() throws Exception {
    Session sql =
        lake.streaming(1)
            .execute(
                "CREATE TABLE log (id INT, a INT, b INT) WITH ('bucket' = '1', 'bucket-key' = 'id')",
                "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, a INT, b INT) WITH ('merge-engine' = 'partial-update', 'bucket' = '1')");
    String execute =
        compile(
            sql,
            """
            STATEMENT SET BEGIN
            INSERT INTO t (id, a) SELECT id, a FROM log /*+ OPTIONS('scan.bounded' = 'true') */ WHERE id < 3;
            INSERT INTO t (id, b) VALUES (1, 7);
            END
            """);
    sql.execute("ALTER TABLE t SET ('bucket' = '3')");
    new Direct(lake, "log").commit(Row.of(1, 1, 0), Row.of(2, 2, 0), Row.of(3, 3, 0));

    lake.withoutCheckpoints(1).execute(execute);

    assertThat(new Direct(lake, "t").rows("id", "a", "b")).containsExactly("1, 1, 7", "2, 2, null");
    assertThat(lake.table("t").store().newScan().plan().files())
        .allMatch(file -> file.totalBuckets() == 3);
  }

  @Test
  void anInsertKeepsItsHint() throws Exception {
    String insert = "INSERT INTO totals %s VALUES ('bern', %d, TRUE)";
    Session sql = session(Store.PAIMON, false);
    String backfill =
        compile(sql, insert.formatted("/*+ OPTIONS('weft.sink.backfill' = 'true') */", 1));

    lake.withoutCheckpoints(1).execute(insert.formatted("", 2), backfill);

    assertThat(new Direct(lake, "totals").rows("city", "amount")).containsExactly("bern, 2");
  }

  @Test
  void aPlanNeedsNoRealPassword() throws Exception {
    String role = db.schema();
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY)",
        "CREATE ROLE " + role + " LOGIN SUPERUSER PASSWORD 'real-one'");
    requirePassword(role);
    String ddl =
        """
        CREATE TABLE default_catalog.default_database.t (id INT PRIMARY KEY NOT ENFORCED)
        WITH ('connector' = 'weft-postgres', 'url' = '%s', 'table-name' = 't', 'username' = '%s', 'password' = '%s')
        """;
    String insert = "INSERT INTO default_catalog.default_database.t VALUES (1)";
    Path plan = lake.directory().resolve("plan.json");
    String temporary = ddl.replace("CREATE", "CREATE TEMPORARY");
    compile(lake.streaming(1).execute(temporary.formatted(db.url(), role, "real-one")), insert);
    assertThat(plan).content().doesNotContain("real-one");
    Files.delete(plan);

    String execute =
        compile(lake.streaming(1).execute(ddl.formatted(db.url(), role, "placeholder")), insert);
    assertThat(plan).content().contains("placeholder");

    // Another server's password is not sent to the plan's.
    Session elsewhere = lake.streaming(1).execute(ddl.formatted(db.url() + "2", role, "real-one"));
    assertThatThrownBy(() -> elsewhere.execute(execute))
        .hasStackTraceContaining("password authentication failed");
    lake.withoutCheckpoints(1).execute(ddl.formatted(db.url(), role, "real-one"), execute);

    assertThat(db.rows("SELECT * FROM t")).containsExactly("1");
  }

  private void requirePassword(String role) throws IOException {
    Path rules = db.dataDirectory().resolve("pg_hba.conf");
    Files.writeString(rules, "host all " + role + " all md5\n" + Files.readString(rules));
    db.execute("SELECT pg_reload_conf()");
    Awaitility.await()
        .pollDelay(Duration.ZERO)
        .untilAsserted(() ->
            assertThatThrownBy(() -> DriverManager.getConnection(db.url(), role, "wrong").close())
                .hasMessageContaining("password authentication failed"));
  }
}
