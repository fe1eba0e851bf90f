package io.weft.sql.manual;

import static io.weft.sql.manual.Shop.JOINED;
import static io.weft.sql.manual.Shop.money;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.postgres.Database;
import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.paimon.Snapshot;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The pages on wide tables in Paimon, and on their changelog. */
class WideSnippetsTest {
  private static final String ALL = "SELECT * FROM order_wide";

  @RegisterExtension final Database db = new Database();
  @RegisterExtension final Lake lake = new Lake();

  @Runs("README.md")
  void readme(Snippets page) {
    withLake(page, Shop.streams(lake.withoutCheckpoints(1)));

    assertThat(lake.batch().rows(ALL)).containsExactlyInAnyOrderElementsOf(JOINED);
  }

  @Runs("docs/paimon.md")
  void paimon(Snippets page) {
    Shop.emptyOrderWide(lake.batch());
    Session sql = withLake(page, lake.streaming(1));

    // Paimon's own catalog would show the hidden columns too.
    assertThat(columns(sql)).isEqualTo("order_id status total order_ver subsidy subsidy_ver");
  }

  /** Has the page's {@code CREATE CATALOG} take the place of the session's. */
  private Session withLake(Snippets page, Session sql) {
    sql.execute("USE CATALOG default_catalog", "DROP CATALOG lake");
    page.sql("CREATE CATALOG")
        .with("file:///data/lake", lake.directory().resolve("warehouse").toUri())
        .run(sql);
    return sql;
  }

  @Runs("docs/wide-tables.md")
  void wideTables(Snippets page) {
    page.sql("CREATE TABLE").run(Shop.streams(lake.withoutCheckpoints(1)));

    assertThat(lake.batch().rows(ALL)).containsExactlyInAnyOrderElementsOf(JOINED);
    assertThat(page.sql("order_ver IS NULL").on(lake.batch()::rows)).containsExactly("3");
  }

  @Runs("docs/aggregates.md")
  void aggregates(Snippets page) {
    sumItems(page);

    assertThat(lake.batch().rows(ALL))
        .containsExactlyInAnyOrder("1, open, 1, 5, 12.50, true", "2, open, 1, null, null, null");
  }

  /** Order 1 has two items, order 2 has lost its only one, and order 3 does not exist. */
  private void sumItems(Snippets aggregates) {
    Session sql = lake.withoutCheckpoints(1);
    sql.script("items", "order_id BIGINT, qty BIGINT, amount DECIMAL(12,2)", Script.Mode.CDC)
        .insert(1L, 2L, money("10.00"))
        .insert(1L, 3L, money("2.50"))
        .insert(2L, 1L, money("4.00"))
        .delete(2L, 1L, money("4.00"))
        .insert(3L, 1L, money("1.00"))
        .end();
    aggregates.sql("CREATE TABLE").run(sql);
    sql.execute(
        "INSERT INTO order_wide (order_id, status, order_ver) VALUES (1, 'open', 1), (2, 'open', 1)");
  }

  /**
   * Flink with Paimon's own catalog stands in for StarRocks, Spark and Trino, which are not run.
   */
  @Runs("docs/other-engines.md")
  void otherEngines(Snippets page) {
    Session weft = Shop.orderWide(lake.batch());
    Session other = lake.session("paimon", RuntimeExecutionMode.BATCH, 1);
    assertThat(page.sql("subsidy_ver FROM order_wide").on(other::rows))
        .containsExactlyInAnyOrderElementsOf(JOINED);

    other.execute(
        """
        CREATE TEMPORARY VIEW changes AS
        SELECT * FROM (VALUES (1, 15.00, 1, TRUE), (2, 3.50, 1, FALSE)) AS t (order_id, amount, ver, deleted)
        """);
    page.sql("INSERT INTO").run(other);
    assertThat(weft.rows(ALL))
        .containsExactlyInAnyOrder(
            "1, shipped, 120.00, 2, null, null", "2, open, 35.50, 1, 3.50, 1");

    weft.execute("DROP TABLE order_wide");
    sumItems(Snippets.of("docs/aggregates.md"));
    Sql shown = page.sql("_weft_rows_has_items");
    Sql call = page.sql("weft_join_query");
    assertThat(shown.on(other::rows)).containsExactlyInAnyOrderElementsOf(weft.rows(ALL));
    assertThat(call.on(weft::rows).getFirst()).isEqualToNormalizingWhitespace(shown.code());
    assertThat(call.with("'spark'", "'trino'").on(weft::rows).getFirst())
        .isEqualToNormalizingWhitespace(shown.code().replace('`', '"'));
  }

  @Runs("docs/schema-changes.md")
  void schemaChanges(Snippets page) {
    Session sql = Shop.orderWide(lake.batch());

    page.sql("ADD (").run(sql);
    sql.execute("INSERT INTO order_wide (order_id, refund, refund_ver) VALUES (1, 5.00, 1)");
    assertThat(sql.rows("SELECT order_id, subsidy, note, refund FROM order_wide"))
        .containsExactlyInAnyOrder("1, 15.00, null, 5.00", "2, null, null, null");

    page.sql("RENAME").run(sql);
    assertThat(sql.rows(ALL)).containsExactlyInAnyOrderElementsOf(JOINED);
  }

  @Runs("docs/operations.md")
  void operations(Snippets page) {
    Session sql = Shop.orderWide(lake.batch());
    sql.execute(
        """
        CREATE TEMPORARY VIEW orders_archive AS
        SELECT * FROM (VALUES (1, 'tie', 1.00, 2), (4, 'old', 7.00, 1)) AS t (id, status, total, ver)
        """);
    page.sql("weft.sink.backfill").run(sql);
    assertThat(sql.rows("SELECT order_id, status FROM order_wide"))
        .containsExactlyInAnyOrder("1, shipped", "2, open", "4, old");

    Session streaming = lake.streaming(1).set("execution.checkpointing.interval", "100 ms");
    sql.execute("ALTER TABLE order_wide SET ('num-sorted-run.compaction-trigger' = '1')");
    for (String statement : page.sql("sys.compact").each(Function.identity())) {
      if (statement.startsWith("CALL ")) {
        Job compaction = streaming.startCall(statement.substring("CALL ".length()));
        compaction.await(() -> lastCommit() == Snapshot.CommitKind.COMPACT);
        compaction.cancel();
      } else {
        streaming.execute(statement);
      }
    }
    assertThat(lake.table("order_wide").coreOptions().writeOnly()).isTrue();

    purges(page);
  }

  private Snapshot.CommitKind lastCommit() {
    return lake.table("order_wide").snapshotManager().latestSnapshot().commitKind();
  }

  private void purges(Snippets page) {
    Session sql = lake.withoutCheckpoints(1);
    sql.execute(
        """
        CREATE TABLE order_days (`day` STRING, id BIGINT, v BIGINT, a BIGINT, PRIMARY KEY (`day`, id) NOT ENFORCED)
        PARTITIONED BY (`day`) WITH ('weft.join' = 'left', 'bucket' = '1', 'fields.v.sequence-group' = 'a')
        """);
    sql.script("gone", "id BIGINT, `day` STRING", Script.Mode.CDC)
        .delete(8L, "2026-01-30")
        .delete(9L, "2026-01-31")
        .end();
    sql.start(
            "INSERT INTO order_days SELECT `day`, id, id, id FROM gone",
            "INSERT INTO order_wide (order_id, subsidy, subsidy_ver) SELECT id, 1.00, id FROM gone")
        .awaitEnd();
    assertThat(
            page.sql("weft_purge")
                .each(call -> lake.batch().call(call.substring("CALL ".length()))))
        .containsExactly("2, 0", "1, 0");

    db.execute(
        "CREATE TABLE order_wide (order_id bigint, order_ver bigint, subsidy_ver bigint)",
        "INSERT INTO order_wide VALUES (1, 1, NULL), (2, NULL, 1), (3, NULL, NULL)");
    page.sql("DELETE FROM").on(db::rows);
    assertThat(db.rows("SELECT order_id FROM order_wide")).containsExactlyInAnyOrder("1", "2");
  }

  @Runs("docs/from-a-join.md")
  void fromAJoin(Snippets page) {
    Session sql =
        lake.batch()
            .execute(
                """
                CREATE TABLE order_wide (order_day STRING, order_id BIGINT, status STRING, order_ver BIGINT,
                  subsidy INT, subsidy_ver BIGINT, PRIMARY KEY (order_day, order_id) NOT ENFORCED)
                PARTITIONED BY (order_day) WITH ('weft.join' = 'left', 'bucket' = '1',
                  'fields.order_ver.sequence-group' = 'status', 'fields.subsidy_ver.sequence-group' = 'subsidy')
                """,
                """
                INSERT INTO order_wide VALUES ('mon', 1, 'open', 1, CAST(NULL AS INT), CAST(NULL AS INT)),
                  ('tue', 1, CAST(NULL AS STRING), CAST(NULL AS INT), 5, 1), ('tue', 2, 'open', 1, 5, 1)
                """);

    assertThat(page.sql("orphans").on(sql::rows)).containsExactly("tue, 1");
  }

  @Runs("docs/changelog.md")
  void changelog(Snippets page) {
    Shop.customers(Shop.orderWide(lake.batch()));
    List<Changes> queries = page.sql("weft.changelog").each(lake.streaming(1)::stream);
    Changes sums = queries.getFirst();
    Changes customers = queries.get(1);
    sums.await(2);
    customers.await(3);

    lake.batch()
        .execute(
            "INSERT INTO order_wide (order_id, status, total, order_ver) VALUES (2, 'shipped', 35.50, 2)",
            "INSERT INTO customers VALUES (1, 'Acme', 'Rome', 'IT', TRUE)");

    sums.await(5);
    assertThat(sums.fold()).containsExactly("shipped, 155.50");
    assertThat(customers.await(5))
        .endsWith("-U[1, Acme, Paris, CH, true]", "+U[1, Acme, Rome, IT, true]");
  }

  private static String columns(Session sql) {
    return String.join(" ", sql.tables().from("order_wide").getResolvedSchema().getColumnNames());
  }
}
