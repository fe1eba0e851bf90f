package io.weft.sql.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.postgres.Database;
import io.weft.postgres.hologres.StandIn;
import io.weft.sql.clickhouse.LocalServer;
import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The pages on PostgreSQL, Hologres and ClickHouse, and on moving from other connectors. */
class StoreSnippetsTest {
  @RegisterExtension final Database db = new Database();
  @RegisterExtension final StandIn hologres = new StandIn(db);
  @RegisterExtension final Lake lake = new Lake();

  @Runs("docs/postgres.md")
  void postgres(Snippets page) {
    Session sql = Shop.orders(outsideTheLake());
    onOwnServer(page.sql("CREATE TABLE")).with("public.", "").run(sql);
    sql.execute(
        "INSERT INTO order_wide VALUES (1, 'open', 1, 15.00, 1), (2, CAST(NULL AS STRING), CAST(NULL AS INT), 3.50, 1)");
    assertThat(db.rows("SELECT * FROM order_wide_joined")).containsExactly("1, open, 1, 15.00, 1");

    createCustomers();
    sql.execute(
        "CREATE TABLE customers (id BIGINT, name STRING) WITH (%s)"
            .formatted(db.options("customers")));
    assertThat(page.sql("LOOKUP").on(sql::rows)).containsExactlyElementsOf(Shop.BUYERS);
  }

  /** The server's {@code wal_level} is {@code logical} already, so it is not restarted. */
  @Runs("docs/postgres-changelog.md")
  void postgresChangelog(Snippets page) {
    String role = "flink_" + db.schema();
    db.execute(
        "CREATE TABLE orders (id bigint PRIMARY KEY, status text)",
        "INSERT INTO orders VALUES (1, 'open')",
        "CREATE ROLE %s LOGIN".formatted(role),
        "GRANT USAGE ON SCHEMA %s TO %s".formatted(db.schema(), role),
        "GRANT SELECT ON orders TO " + role);
    page.sql("wal_level").with("flink", role).each(db::rows);

    Changes orders =
        lake
            .create(
                lake.streaming(1),
                "CREATE TABLE orders (id BIGINT PRIMARY KEY NOT ENFORCED, status STRING) WITH (%s)"
                    .formatted(db.options("orders").replace("'postgres'", "'" + role + "'")))
            .stream("SELECT * FROM orders");
    orders.await(1);
    orders.job().commit();
    db.execute("UPDATE orders SET status = 'shipped'");
    assertThat(orders.await(3)).containsExactly("+I[1, open]", "-U[1, open]", "+U[1, shipped]");
    orders.job().commit();
    orders.job().cancel();
    Awaitility.await().until(() -> db.slots("active").equals(List.of("f")));

    String slot = db.slots("slot_name").getFirst();
    List<List<String>> results =
        page.sql("pg_replication_slots").with("weft_orders_9c1e5b27d04a83f6", slot).each(db::rows);
    assertThat(results.getFirst()).singleElement().asString().startsWith(slot + ", f, ");
    assertThat(db.slots("slot_name")).isEmpty();
  }

  @Runs("docs/from-connectors.md")
  void fromConnectors(Snippets page) {
    Session batch =
        lake.batch()
            .execute(
                """
                CREATE TABLE order_wide (order_id BIGINT PRIMARY KEY NOT ENFORCED,
                  status STRING, order_ver BIGINT, subsidy INT, subsidy_ver BIGINT
                ) WITH ('merge-engine' = 'partial-update', 'bucket' = '1',
                  'fields.order_ver.sequence-group' = 'status', 'fields.subsidy_ver.sequence-group' = 'subsidy')
                """,
                "INSERT INTO order_wide VALUES (1, 'open', 1, CAST(NULL AS INT), 4), (2, CAST(NULL AS STRING), 3, 5, 1)");
    page.sql("weft_adopt").on(call -> batch.call(call.substring("CALL ".length())));
    assertThat(batch.rows("SELECT * FROM order_wide")).containsExactly("1, open, 1, null, null");

    createCustomers();
    Session sql = Shop.orders(outsideTheLake());
    onOwnServer(page.sql("LOAD MODULE")).run(sql);
    assertThat(
            sql.rows(
                "SELECT o.order_id, c.name FROM orders AS o JOIN customers FOR SYSTEM_TIME AS OF o.proc AS c ON o.customer_id = c.id"))
        .containsExactlyElementsOf(Shop.BUYERS);
  }

  /** PostgreSQL stands in for Hologres, and the statements are held to Fixed Plan's shapes. */
  @Runs("docs/hologres.md")
  void hologres(Snippets page) {
    int port = hologres.relay().port();
    db.execute("CREATE TABLE customers (id bigint PRIMARY KEY, name text, updated_at timestamptz)");
    Session sql = outsideTheLake();
    page.sql("weft-hologres")
        .with("host:port", "127.0.0.1:" + port)
        .with("'shop'", "'postgres'")
        .with("public.", "")
        .with(
            "'username' = '…'",
            "'username' = 'postgres', 'properties.currentSchema' = '%s,pg_catalog'"
                .formatted(db.schema()))
        .run(sql);
    sql.script("changes", "id BIGINT, name STRING, updated_at TIMESTAMP_LTZ(3)", Script.Mode.CDC)
        .insert(1L, "Acme", Instant.EPOCH)
        .insert(2L, "Globex", Instant.EPOCH)
        .delete(2L, "Globex", Instant.EPOCH)
        .end();
    sql.execute("INSERT INTO customers SELECT * FROM changes");

    assertThat(db.rows("SELECT id, name FROM customers")).containsExactly("1, Acme");
  }

  /**
   * These statements need Hologres. On PostgreSQL, the call reaches a stub, and the setting gets as
   * far as the parser.
   */
  @Runs("docs/hologres-binlog.md")
  void hologresBinlog(Snippets page) {
    hologres.relay();
    createCustomers();

    List<Throwable> failures =
        page.sql("binlog.level")
            .with("public.", "")
            .with("shop", "postgres")
            .each(statement -> catchThrowable(() -> db.rows(statement)));

    assertThat(db.rows("SELECT * FROM hg_properties"))
        .containsExactly("customers, binlog.level, replica");
    assertThat(failures)
        .filteredOn(failure -> failure != null)
        .singleElement()
        .extracting(failure -> failure.getCause().getMessage())
        .asString()
        .contains("unrecognized configuration parameter \"hg_experimental_enable_binlog_jsonb\"");
  }

  @Runs("docs/clickhouse.md")
  void clickHouse(Snippets page) throws IOException {
    try (LocalServer server = new LocalServer(lake.directory().resolve("server"), "")) {
      server.run("CREATE DATABASE shop");
      page.sql("ENGINE =").on(server::run);
      Shop.orderWide(lake.batch());
      Session sql = lake.streaming(1);
      List<String> flink =
          page.sql("weft-clickhouse")
              .with("http://localhost:8123", server.url())
              .each(Function.identity());
      assertThat(flink).hasSize(2);
      Job job = sql.execute(flink.getFirst()).start(flink.get(1));
      Sql read = page.sql("FINAL");
      job.await(() -> read.on(server::run).size() == 2);

      lake.batch()
          .execute(
              "INSERT INTO order_wide (order_id, status, total, order_ver) VALUES (2, 'shipped', 35.50, 2)");

      job.await(() -> read.on(server::run).equals(List.of("shipped, 155.50")));
      job.cancel();
    }
  }

  /** Paimon's catalog takes no permanent table of another connector. */
  private Session outsideTheLake() {
    return lake.withoutCheckpoints(1).execute("USE CATALOG default_catalog");
  }

  private Sql onOwnServer(Sql ddl) {
    return ddl.with("jdbc:postgresql://localhost:5432/shop", db.url())
        .with("'flink'", "'postgres'");
  }

  private void createCustomers() {
    db.execute(
        "CREATE TABLE customers (id bigint PRIMARY KEY, name text)",
        "INSERT INTO customers VALUES (1, 'Acme'), (2, 'Globex')");
  }
}
