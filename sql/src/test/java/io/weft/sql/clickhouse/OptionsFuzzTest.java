package io.weft.sql.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.clickhouse.server.Server;
import io.weft.clickhouse.server.TableName;
import io.weft.core.fuzz.Fuzz;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;

/** Nothing here opens a connection. */
class OptionsFuzzTest {
  private static final List<String> VALUES =
      List.of(
          "1",
          "100",
          "10 ms",
          "1 d",
          "16 mb",
          "hash",
          "at-least-once",
          "db.t",
          "http://127.0.0.1:8123",
          "https://[::1]:65535/, http://127.0.0.1:1");

  @Test
  void aDamagedValueIsTakenOrRefused() {
    double refused = 0;
    for (ConfigOption<?> option : ClickHouseOptions.ALL) {
      refused +=
          Fuzz.texts(
              100,
              VALUES,
              value -> {
                Map<String, String> given =
                    new HashMap<>(Map.of("url", "http://127.0.0.1:1", "table-name", "t"));
                given.put(option.key(), value);
                Configuration options = ClickHouseOptions.read("t", given);
                TableName.parse(options.get(ClickHouseOptions.TABLE_NAME));
                // The client and Flink's timers take milliseconds.
                assertThat(ClickHouseOptions.limits(options).interval().toMillis())
                    .isLessThan(Integer.MAX_VALUE);
                for (Server shard : ClickHouseOptions.shards(options)) {
                  assertThat(shard.timeout().toMillis()).isBetween(1L, (long) Integer.MAX_VALUE);
                }
              });
    }

    assertThat(refused / ClickHouseOptions.ALL.size()).isBetween(0.1, 0.9);
  }
}
