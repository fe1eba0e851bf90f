package io.weft.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.postgres.Database;
import io.weft.sql.testing.Cluster;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Metrics;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Typed streams give the join's answer on both stores, and each group has its metrics. */
class WideSinkTest {
  public record Order(Integer id, String status, long version, RowKind kind) {}

  public record Payment(int order, BigDecimal amount, LocalDateTime at) {}

  private static final Mapping<Order> ORDERS =
      Mapping.column("id", Order::id)
          .and("status", Order::status)
          .and("order_ver", Order::version)
          .kind(Order::kind);
  private static final Mapping<Payment> PAYMENTS =
      Mapping.column("id", Payment::order)
          .and("amount", Payment::amount)
          .and("paid_at", Payment::at);
  private static final LocalDateTime NOON = LocalDateTime.of(2024, 1, 1, 12, 0, 0, 999_999_999);

  @RegisterExtension final Database db = new Database();
  @RegisterExtension final Lake lake = new Lake();

  private final StreamExecutionEnvironment env = Cluster.environment(new Configuration(), 2);

  private Session create(String store) {
    return lake.create(
        lake.streaming(1),
        """
        CREATE TABLE wide (id INT PRIMARY KEY NOT ENFORCED, status STRING, order_ver BIGINT, amount DECIMAL(4, 2), paid_at TIMESTAMP(6))
        WITH ('weft.join' = 'left', 'fields.order_ver.sequence-group' = 'status', 'fields.paid_at.arrival-group' = 'amount', %s)
        """
            .formatted(
                store.equals("paimon")
                    ? "'bucket' = '2'"
                    : db.options("wide") + ", 'weft.create-table' = 'true'"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"paimon", "postgres"})
  void streamsEqualTheirJoin(String store) throws Exception {
    WideSink.into(create(store).tables(), "wide")
        .add(
            env.fromData(
                new Order(1, "b", 2, RowKind.INSERT),
                new Order(1, "late", 1, RowKind.INSERT),
                new Order(2, "a", 1, RowKind.INSERT),
                new Order(2, "a", 1, RowKind.DELETE),
                new Order(3, null, 1, RowKind.INSERT)),
            ORDERS)
        .add(
            env.fromData(
                IntStream.range(0, 300)
                    .mapToObj(i -> new Payment(1 + i % 2, BigDecimal.valueOf(i, 1), NOON))
                    .toList()),
            PAYMENTS)
        .write();

    env.execute();

    assertThat(lake.batch().rows("SELECT * FROM wide"))
        .containsExactlyInAnyOrder(
            "1, b, 2, 29.80, 2024-01-01T12:00:00.999999", "3, null, 1, null, null");
  }

  @Test
  void mistakesAreNamed() {
    Session sql =
        create("paimon")
            .execute(
                "CREATE TABLE plain (id INT PRIMARY KEY NOT ENFORCED, status STRING, order_ver BIGINT)");
    WideSink wide = WideSink.into(sql.tables(), "wide");
    DataStream<Order> orders = env.fromData(new Order(1, "a", 1, RowKind.INSERT));

    assertThatThrownBy(wide::write).hasMessageContaining("Cannot write no stream");
    assertThatThrownBy(wide.add(orders, ORDERS.and("nope", Order::id))::write)
        .hasMessageContaining("Cannot find column 'nope'");
    assertThatThrownBy(wide.add(orders, ORDERS.and("amount", Order::id))::write)
        .hasMessageContaining("lacks `paid_at`");
    assertThatThrownBy(
            wide.add(
                    orders,
                    Mapping.column("status", Order::status).and("order_ver", Order::version))
                ::write)
        .hasMessageContaining("a part of its key [id]");
    assertThatThrownBy(WideSink.into(sql.tables(), "plain").add(orders, ORDERS)::write)
        .hasMessageContaining("it is no wide table");
    assertFails(
        wide, new Order(null, "a", 1, RowKind.INSERT), ORDERS, "Cannot write null to column `id`");
    assertFails(
        wide,
        new Payment(1, new BigDecimal("100"), NOON),
        PAYMENTS,
        "Cannot write 100 to column `amount`");
    assertFails(
        wide,
        new Payment(1, new BigDecimal("0.001"), NOON),
        PAYMENTS,
        "Cannot write 0.001 to column `amount`");
    assertFails(
        wide,
        1,
        Mapping.<Integer>column("id", id -> id).and("status", id -> "a").and("order_ver", id -> id),
        "a java.lang.Integer to column `order_ver`");
  }

  private static <T> void assertFails(WideSink wide, T record, Mapping<T> mapping, String message) {
    StreamExecutionEnvironment env = Cluster.environment(new Configuration(), 1);
    wide.add(env.fromData(List.of(record)), mapping).write();
    assertThatThrownBy(env::execute).hasStackTraceContaining(message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"paimon", "postgres"})
  void eachGroupHasItsMetrics(String store) {
    Session sql = create(store);
    Script orders = sql.script("orders", "id INT, status STRING, ver BIGINT", Script.Mode.INSERTS);
    Job job = sql.start("INSERT INTO wide (id, status, order_ver) SELECT * FROM orders");
    for (long i = 0; i < 3000; i++) {
      orders.insert(1, "a", i % 3 == 2 ? -1 : i);
    }

    job.await(() ->
        Metrics.of(job, "group.order_ver").stream()
            .anyMatch(subtask -> subtask.getOrDefault("numRowsIn", 0L) > 2900));
    if (store.equals("paimon")) {
      assertThat(Metrics.of(job, "group.order_ver").get(0).get("bufferBytes")).isBetween(1L, 100L);
    }
    job.commit(orders);

    Map<String, Long> written = Metrics.of(job, "group.order_ver").get(0);
    assertThat(written)
        .containsEntry("numRowsIn", 3000L)
        .containsEntry("bufferBytes", 0L)
        .containsKey("latestFlushTime");
    // On a row store, the first row of each batch is neither.
    assertThat(written.get("numRowsLate")).isBetween(store.equals("paimon") ? 1000L : 1, 1000L);
    assertThat(written.get("numRowsMerged")).isBetween(store.equals("paimon") ? 1999L : 1, 1999L);
    assertThat(Metrics.of(job, "group.paid_at").get(0)).containsEntry("numRowsIn", 0L);
  }
}
