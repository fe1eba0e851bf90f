package io.weft.sql.manual;

import static io.weft.sql.manual.Shop.money;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.api.Differences;
import io.weft.api.LookupTable;
import io.weft.sql.manual.Program.Order;
import io.weft.sql.manual.Program.Subsidy;
import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Cluster;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Table;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.CollectionUtil;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The pages on lookups, and the one on the Java API. */
class LookupSnippetsTest {
  private static final String ORDERS = "order_id BIGINT, customer_id BIGINT";

  @RegisterExtension final Lake lake = new Lake();

  @Runs("docs/lookups.md")
  void lookups(Snippets page) {
    Shop.customers(lake.batch());
    Session sql = Shop.orders(lake.withoutCheckpoints(1));

    assertThat(page.sql("FOR SYSTEM_TIME").on(sql::rows))
        .containsExactlyInAnyOrder("10, null", "11, Globex", "12, null");
  }

  @Runs("docs/other-connectors.md")
  void otherConnectors(Snippets page) throws IOException {
    Path rates = Files.createDirectory(lake.directory().resolve("rates"));
    Files.writeString(rates.resolve("rates.csv"), "CHF,1.1000\nEUR,1.0000\n");
    Session sql =
        lake.withoutCheckpoints(1)
            .execute(
                "USE CATALOG default_catalog",
                """
                CREATE TEMPORARY VIEW payments AS SELECT *, PROCTIME() AS proc
                FROM (VALUES (1, 10, 'CHF'), (2, 10, 'XXX')) AS t (order_id, amount, currency)
                """);

    assertThat(page.sql("LOAD MODULE").with("file:///data/rates", rates.toUri()).each(sql::rows))
        .last()
        .isEqualTo(List.of("1, 11.0000"));
  }

  @Runs("docs/lookup-timing.md")
  void lookupTiming(Snippets page) throws Exception {
    Shop.customers(lake.batch());
    Session sql = lake.streaming(1);
    Script orders = sql.script("orders", ORDERS + ", proc AS PROCTIME()", Script.Mode.INSERTS);
    Changes joined = page.sql("allow_unordered").on(sql::stream);
    orders.insert(12L, 3L).insert(10L, 1L);
    assertThat(joined.await(1)).containsExactly("+I[10, Acme]");

    Program.Context context = context(sql, customers(sql), order(12, 3), order(10, 1));
    DataStream<?> buyers = (DataStream<?>) page.java("Order::buyer", context, "buyers");
    try (CloseableIterator<?> results = buyers.executeAndCollect()) {
      assertThat(results.next()).isEqualTo("10: Acme");

      lake.batch().execute("INSERT INTO customers VALUES (3, 'Initech', 'Lima', 'PE', TRUE)");
      assertThat(results.next()).isEqualTo("12: Initech");
      assertThat(joined.await(2)).endsWith("+I[12, Initech]");
    }

    retractsWhatItInserted(page);
  }

  private void retractsWhatItInserted(Snippets page) throws Exception {
    Session sql = lake.streaming(1);
    Script orders = sql.script("orders", ORDERS, Script.Mode.CDC).insert(10L, 1L);
    LookupTable cities = customers(sql).select("city").option("weft.read-latest", "true");
    Changes joined = sql.stream((Table) page.java("identifiedBy", context(sql, cities), "joined"));
    joined.await(1);

    lake.batch().execute("INSERT INTO customers VALUES (1, 'Acme', 'Rome', 'IT', TRUE)");
    orders.insert(11L, 1L);
    joined.await(2);
    orders.delete(10L, 1L);

    assertThat(joined.await(3))
        .containsExactly("+I[10, 1, Paris]", "+I[11, 1, Rome]", "-D[10, 1, Paris]");
  }

  @Runs("docs/java-api.md")
  void javaApi(Snippets page) throws Exception {
    Shop.emptyOrderWide(Shop.customers(lake.batch().execute("CREATE DATABASE shop", "USE shop")));
    Session sql = Shop.orders(lake.withoutCheckpoints(1));
    LookupTable customers =
        (LookupTable) page.java("LookupTable.of", context(sql, null), "customers");

    looksUp(page, sql, customers);
    writes(page, sql);
    followsChanges(page, sql);
    compares(page);
  }

  /** Of the three buyers, only the first passes the page's filter. */
  private static void looksUp(Snippets page, Session sql, LookupTable customers) throws Exception {
    List<?> joins =
        (List<?>) page.java("LATERAL", context(sql, customers), "List.of(inner, left, alsoLeft)");
    assertThat(joins)
        .map(join -> cities((Table) join))
        .containsExactly(
            List.of("Paris"), List.of("Paris", "null", "null"), List.of("Paris", "null", "null"));

    Program.Context context = context(sql, customers, order(10, 1), order(11, 2));
    assertThat(((DataStream<?>) page.java("Delivery", context, "deliveries")).executeAndCollect(3))
        .map(Object::toString)
        .containsExactly(
            "Delivery[order=%s, customer=Customer[name=Acme, city=Paris]]".formatted(order(10, 1)),
            "Delivery[order=%s, customer=null]".formatted(order(11, 2)));
  }

  private static List<String> cities(Table join) {
    return CollectionUtil.iteratorToList(join.execute().collect()).stream()
        .map(row -> String.valueOf(row.getField("city")))
        .toList();
  }

  private void writes(Snippets page, Session sql) throws Exception {
    Program.Context context =
        context(
            sql,
            null,
            new Order(1, 1, "shipped", money("120.00"), 2),
            new Order(1, 1, "open", money("100.00"), 1),
            new Order(2, 1, "open", money("35.50"), 1));
    page.java("WideSink", context, "env.execute()");

    assertThat(lake.batch().rows("SELECT * FROM order_wide"))
        .containsExactlyInAnyOrderElementsOf(Shop.JOINED);
  }

  private static void followsChanges(Snippets page, Session sql) throws Exception {
    String both =
        """
        changes.map(Row::toString).union(
            binary.map(row -> row.getLong(0) + " " + row.getDecimal(1, 12, 2)))\
        """;
    DataStream<?> rows = (DataStream<?>) page.java("Changelog.of", context(sql, null), both);

    assertThat(rows.executeAndCollect(2))
        .map(Object::toString)
        .containsExactlyInAnyOrder("+I[2, 35.50]", "2 35.50");
  }

  private void compares(Snippets page) throws Exception {
    Session batch =
        lake.batch()
            .execute(
                "CREATE TEMPORARY VIEW order_joined AS SELECT * FROM order_wide WHERE order_id = 1");

    assertThat((Differences) page.java("Comparison", context(batch, null), "found"))
        .matches(found -> !found.isEmpty())
        .asString()
        .contains("Extra rows: 1", "order_id=2");
  }

  private static LookupTable customers(Session sql) {
    return LookupTable.of(sql.tables(), "customers");
  }

  private static Order order(long id, long buyer) {
    return new Order(id, buyer, "open", money("1.00"), 1);
  }

  /** With a new environment. Order 1 has a subsidy, and order 2 has lost its one. */
  private static Program.Context context(Session sql, LookupTable customers, Order... orders) {
    StreamExecutionEnvironment env = Cluster.environment(new Configuration(), 1);
    return new Program.Context(
        env,
        sql.tables(),
        customers,
        env.fromData(List.of(orders), TypeInformation.of(Order.class)),
        env.fromData(
            new Subsidy(1, money("15.00"), 1, false),
            new Subsidy(2, money("3.50"), 1, false),
            new Subsidy(2, money("3.50"), 2, true)));
  }
}
