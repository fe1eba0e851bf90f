package io.weft.examples;

import static org.apache.flink.table.api.Expressions.$;
import static org.apache.flink.table.api.Expressions.call;

import io.weft.api.LookupTable;
import java.io.PrintWriter;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;

/** Looks up each order's customer with a table function: {@code bin/weft example function}. */
final class FunctionExample {
  private FunctionExample() {}

  static void run(TableEnvironment tables, PrintWriter out) {
    LookupTable customers =
        LookupTable.of(tables, "customers").select("name", "city").where("active");
    tables.createTemporarySystemFunction("customer", customers.function("customer_id"));

    Table orders =
        tables.sqlQuery("SELECT * FROM (VALUES (10, 1), (11, 2), (12, 3)) t(order_id, buyer)");
    tables.createTemporaryView("orders", orders);

    out.println("SQL, inner join:");
    tables
        .executeSql("SELECT order_id, name, city FROM orders, LATERAL TABLE(customer(buyer))")
        .collect()
        .forEachRemaining(out::println);

    out.println("Table API, left join:");
    orders
        .leftOuterJoinLateral(call("customer", $("buyer")))
        .select($("order_id"), $("name"), $("city"))
        .execute()
        .collect()
        .forEachRemaining(out::println);
  }
}
