package io.weft.sql.clickhouse;

import static org.apache.flink.configuration.ConfigOptions.key;

import io.weft.clickhouse.server.Server;
import io.weft.clickhouse.write.Limits;
import io.weft.clickhouse.write.Routing;
import io.weft.core.option.OptionValues;
import io.weft.core.state.Uids;
import io.weft.sql.WeftOptions;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.factories.FactoryUtil;

/** The options of {@code weft-clickhouse}. */
final class ClickHouseOptions {
  static final ConfigOption<String> URL =
      key("url")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "`http://host:port` or `https://host:port`. For a cluster, one for each shard, separated by commas.");
  static final ConfigOption<String> TABLE_NAME =
      key("table-name")
          .stringType()
          .noDefaultValue()
          .withDescription("`table` or `database.table`. A part with a dot stands in backticks.");
  static final ConfigOption<String> USERNAME =
      key("username")
          .stringType()
          .defaultValue("default")
          .withDescription("The user to log in as, who needs `INSERT` and `SELECT` on the table.");
  static final ConfigOption<String> PASSWORD =
      key("password").stringType().defaultValue("").withDescription("Its password.");
  static final ConfigOption<Duration> TIMEOUT =
      key("connection.timeout")
          .durationType()
          .defaultValue(Duration.ofSeconds(60))
          .withDescription("The longest wait for a connection or an answer.");
  static final ConfigOption<Integer> MAX_ROWS =
      key("sink.buffer-flush.max-rows")
          .intType()
          .defaultValue(1_000_000)
          .withDescription("The most rows in a batch.");
  static final ConfigOption<MemorySize> MAX_SIZE =
      key("sink.buffer-flush.max-size")
          .memoryType()
          .defaultValue(MemorySize.ofMebiBytes(16))
          .withDescription(
              "The size at which a subtask's batches are full, over all shards. Its heap use peaks at about four times that.");
  static final ConfigOption<Duration> INTERVAL =
      key("sink.buffer-flush.interval")
          .durationType()
          .defaultValue(Duration.ofSeconds(1))
          .withDescription(
              "How often batches that wait for no checkpoint are sent. 0 turns it off.");
  static final ConfigOption<Integer> MAX_RETRIES =
      key("sink.max-retries")
          .intType()
          .defaultValue(10)
          .withDescription(
              "How often a request is repeated after a lost connection, a timeout or overload. Pauses double from 100 ms to 10 s.");
  static final ConfigOption<Guarantee> GUARANTEE =
      key("sink.delivery-guarantee")
          .enumType(Guarantee.class)
          .noDefaultValue()
          .withDescription("By default, the quickest way that leaves no wrong row.");
  static final ConfigOption<Integer> MAX_PARTITIONS =
      key("sink.max-partitions")
          .intType()
          .defaultValue(100)
          .withDescription(
              "The most partitions that a batch may touch, where the table must remember it.");
  static final ConfigOption<String> DELETED_COLUMN =
      key("sink.deleted-column")
          .stringType()
          .defaultValue("is_deleted")
          .withDescription("The deleted marker of a ReplacingMergeTree that names none.");
  static final ConfigOption<Routing> ROUTING =
      key("sink.partition-strategy")
          .enumType(Routing.class)
          .noDefaultValue()
          .withDescription("How rows are dealt to shards.");
  static final ConfigOption<String> SHARD_KEY =
      key("sink.partition-key")
          .stringType()
          .noDefaultValue()
          .withDescription("The columns whose hash picks the shard, separated by commas.");

  static final List<ConfigOption<?>> ALL =
      List.of(
          FactoryUtil.CONNECTOR,
          URL,
          TABLE_NAME,
          USERNAME,
          PASSWORD,
          TIMEOUT,
          MAX_ROWS,
          MAX_SIZE,
          INTERVAL,
          MAX_RETRIES,
          GUARANTEE,
          MAX_PARTITIONS,
          DELETED_COLUMN,
          ROUTING,
          SHARD_KEY,
          Uids.SINK_SUFFIX,
          FactoryUtil.SINK_PARALLELISM);

  private static final Pattern ADDRESS =
      Pattern.compile("https?://([\\w.-]+|\\[[\\p{XDigit}:.]+]):([1-9]\\d{0,4})/?");

  private static final int LAST_PORT = 65_535;

  /** The values of {@code sink.delivery-guarantee}. */
  enum Guarantee {
    EXACTLY_ONCE,
    AT_LEAST_ONCE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  private ClickHouseOptions() {}

  /** Refuses unknown, missing and malformed options. */
  static Configuration read(String table, Map<String, String> given) {
    WeftOptions.checkAmong(table, given, key -> true, ALL);
    Configuration options = Configuration.fromMap(given);
    for (ConfigOption<?> required : List.of(URL, TABLE_NAME)) {
      if (!options.contains(required)) {
        throw new ValidationException(
            "Cannot write to %s: it lacks the option '%s'.".formatted(table, required.key()));
      }
    }
    List.of(MAX_ROWS, MAX_PARTITIONS, FactoryUtil.SINK_PARALLELISM)
        .forEach(count -> OptionValues.atLeast(options, count, 1));
    OptionValues.atLeast(options, MAX_RETRIES, 0);
    OptionValues.positive(options, TIMEOUT);
    if (!options.get(INTERVAL).isZero()) {
      OptionValues.positive(options, INTERVAL);
    }
    for (ConfigOption<Duration> wait : List.of(TIMEOUT, INTERVAL)) {
      if (options.get(wait).compareTo(Duration.ofDays(1)) > 0) {
        throw OptionValues.invalid(wait, "it must be at most 1 d.");
      }
    }
    long bytes = options.get(MAX_SIZE).getBytes();
    if (bytes < 1 || bytes > 1 << 30) {
      throw OptionValues.invalid(MAX_SIZE, "it must be from 1 b to 1 gb.");
    }
    return options;
  }

  static List<Server> shards(Configuration options) {
    List<String> urls = Stream.of(options.get(URL).split(",", -1)).map(String::strip).toList();
    // The value is not shown, as it may hold a password.
    if (!urls.stream().allMatch(ClickHouseOptions::isAddress)) {
      throw OptionValues.invalid(
          URL,
          "write http://host:port and no more, for each shard. The rest goes in 'table-name', 'username' and 'password'.");
    }
    return urls.stream()
        .map(url ->
            new Server(url, options.get(USERNAME), options.get(PASSWORD), options.get(TIMEOUT)))
        .toList();
  }

  private static boolean isAddress(String url) {
    Matcher parts = ADDRESS.matcher(url);
    return parts.matches() && Integer.parseInt(parts.group(2)) <= LAST_PORT;
  }

  static Limits limits(Configuration options) {
    return new Limits(
        options.get(MAX_ROWS),
        options.get(MAX_SIZE).getBytes(),
        options.get(INTERVAL),
        options.get(MAX_RETRIES),
        options.get(MAX_PARTITIONS));
  }
}
