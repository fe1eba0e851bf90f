package io.weft.sql.manual;

import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.math.BigDecimal;
import java.util.List;

/** The tables that the manual's snippets take as given, in a session's current database. */
final class Shop {
  /** {@code orders LEFT JOIN subsidies} after {@link #streams} and {@link #orderWide}. */
  static final List<String> JOINED =
      List.of("1, shipped, 120.00, 2, 15.00, 1", "2, open, 35.50, 1, null, null");

  /** The rows of {@link #orders}, joined with the names of {@link #customers}. */
  static final List<String> BUYERS = List.of("10, Acme", "11, Globex");

  private Shop() {}

  /**
   * The streams {@code orders} and {@code subsidies}, which end. Order 1 is updated and then comes
   * again late, order 2 loses its subsidy, and order 3 is deleted but keeps its subsidy.
   */
  static Session streams(Session session) {
    session
        .script(
            "orders", "id BIGINT, status STRING, total DECIMAL(12,2), ver BIGINT", Script.Mode.CDC)
        .insert(1L, "open", money("100.00"), 1L)
        .updateBefore(1L, "open", money("100.00"), 1L)
        .updateAfter(1L, "shipped", money("120.00"), 2L)
        .insert(1L, "open", money("100.00"), 1L)
        .insert(2L, "open", money("35.50"), 1L)
        .insert(3L, "open", money("9.00"), 1L)
        .delete(3L, "open", money("9.00"), 1L)
        .end();
    session
        .script("subsidies", "order_id BIGINT, amount DECIMAL(12,2), ver BIGINT", Script.Mode.CDC)
        .insert(1L, money("15.00"), 1L)
        .insert(2L, money("3.50"), 1L)
        .delete(2L, money("3.50"), 1L)
        .insert(3L, money("1.00"), 1L)
        .end();
    return session;
  }

  /** The empty table {@code order_wide}, as the page on wide tables declares it, in one bucket. */
  static Session emptyOrderWide(Session session) {
    String snippet = Page.read("docs/wide-tables.md").snippet("CREATE TABLE").code();
    return session.execute(
        snippet.substring(0, snippet.indexOf(';')).replace("WITH (", "WITH ('bucket' = '1',"));
  }

  /** That table with {@link #JOINED}, and a subsidy for order 3, which does not exist. */
  static Session orderWide(Session session) {
    return emptyOrderWide(session)
        .execute(
            """
            EXECUTE STATEMENT SET BEGIN
              INSERT INTO order_wide (order_id, status, total, order_ver)
                VALUES (1, 'shipped', 120.00, 2), (2, 'open', 35.50, 1);
              INSERT INTO order_wide (order_id, subsidy, subsidy_ver) VALUES (1, 15.00, 1), (3, 1.00, 1);
            END
            """);
  }

  static Session customers(Session session) {
    return session.execute(
        """
        CREATE TABLE customers (
          id BIGINT PRIMARY KEY NOT ENFORCED, name STRING, city STRING, country STRING, active BOOLEAN
        ) WITH ('bucket' = '1')
        """,
        """
        INSERT INTO customers VALUES (1, 'Acme', 'Paris', 'CH', TRUE), (2, 'Globex', 'Boston', 'US', TRUE),
          (4, 'Umbrella', 'Lagos', 'NG', FALSE)
        """);
  }

  /** The view {@code orders}, whose orders 10, 11 and 12 are of customers 1, 2 and 3. */
  static Session orders(Session session) {
    return session.execute(
        """
        CREATE TEMPORARY VIEW orders AS
        SELECT order_id, CAST(buyer AS BIGINT) AS customer_id, PROCTIME() AS proc
        FROM (VALUES (10, 1), (11, 2), (12, 3)) AS t (order_id, buyer)
        """);
  }

  static BigDecimal money(String amount) {
    return new BigDecimal(amount);
  }
}
