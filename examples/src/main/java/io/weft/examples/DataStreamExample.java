package io.weft.examples;

import io.weft.api.LookupTable;
import java.io.PrintWriter;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;

/** Looks up each order's customer on a DataStream: {@code bin/weft example datastream}. */
public final class DataStreamExample {
  public record Order(long id, long buyer) {}

  public record Customer(String name, String city) {}

  public record Delivery(long order, String address) {}

  private DataStreamExample() {}

  static void run(StreamExecutionEnvironment env, TableEnvironment tables, PrintWriter out)
      throws Exception {
    DataStream<Order> orders = env.fromData(new Order(10, 1), new Order(11, 2), new Order(12, 3));

    DataStream<Delivery> deliveries =
        LookupTable.of(tables, "customers")
            .where("active")
            .join(orders)
            .on("customer_id", Order::buyer)
            .as(Customer.class)
            .left()
            .apply((order, customer) ->
                new Delivery(
                    order.id(),
                    customer == null ? "unknown" : customer.name() + ", " + customer.city()));

    deliveries.executeAndCollect().forEachRemaining(out::println);
  }
}
