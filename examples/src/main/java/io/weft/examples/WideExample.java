package io.weft.examples;

import io.weft.api.Mapping;
import io.weft.api.WideSink;
import java.io.PrintWriter;
import java.math.BigDecimal;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.RowKind;

/** Merges two typed streams into a wide table: {@code bin/weft example wide}. */
public final class WideExample {
  public record Order(long id, String status, long version) {}

  public record Subsidy(long order, BigDecimal amount, long version, boolean withdrawn) {}

  private WideExample() {}

  static void run(StreamExecutionEnvironment env, TableEnvironment tables, PrintWriter out)
      throws Exception {
    tables.executeSql(
        """
        CREATE TABLE order_wide (
          order_id BIGINT PRIMARY KEY NOT ENFORCED,
          status STRING, order_ver BIGINT,
          subsidy DECIMAL(12, 2), subsidy_ver BIGINT
        ) WITH (
          'weft.join' = 'left', 'bucket' = '1',
          'fields.order_ver.sequence-group'   = 'status',
          'fields.subsidy_ver.sequence-group' = 'subsidy'
        )\
        """);
    DataStream<Order> orders =
        env.fromData(
            new Order(1, "shipped", 2), new Order(1, "placed", 1), new Order(2, "placed", 1));
    DataStream<Subsidy> subsidies =
        env.fromData(
            new Subsidy(1, new BigDecimal("15.00"), 1, false),
            new Subsidy(2, new BigDecimal("3.50"), 1, false),
            new Subsidy(2, new BigDecimal("3.50"), 2, true),
            new Subsidy(3, new BigDecimal("9.00"), 1, false));

    WideSink.into(tables, "order_wide")
        .add(
            orders,
            Mapping.column("order_id", Order::id)
                .and("status", Order::status)
                .and("order_ver", Order::version))
        .add(
            subsidies,
            Mapping.column("order_id", Subsidy::order)
                .and("subsidy", Subsidy::amount)
                .and("subsidy_ver", Subsidy::version)
                .kind(subsidy -> subsidy.withdrawn() ? RowKind.DELETE : RowKind.INSERT))
        .write();
    env.execute();

    tables
        .executeSql("SELECT * FROM order_wide /*+ OPTIONS('scan.bounded' = 'true') */")
        .collect()
        .forEachRemaining(out::println);
  }
}
