package io.weft.sql.postgres;

import static org.apache.flink.configuration.ConfigOptions.key;

import io.weft.lookup.Policies;
import io.weft.postgres.write.WriteMode;
import io.weft.sink.DirectWriter;
import io.weft.sink.Retracting;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.factories.FactoryUtil;

/** The options of {@code weft-postgres}, beside those of wide tables and lookups. */
public final class PostgresOptions {
  static final ConfigOption<String> URL =
      key("url")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "jdbc:postgresql://host:port/database, with any of the driver's parameters.");

  static final ConfigOption<String> TABLE_NAME =
      key("table-name").stringType().noDefaultValue().withDescription("table or schema.table.");

  static final ConfigOption<String> USERNAME =
      key("username").stringType().noDefaultValue().withDescription("The role to log in as.");

  static final ConfigOption<String> PASSWORD =
      key("password").stringType().noDefaultValue().withDescription("Its password.");

  /** Options that start so are the driver's properties. */
  static final String PROPERTIES = "properties.";

  public static final ConfigOption<Boolean> CREATE_TABLE =
      key("weft.create-table")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "Creates a missing table, its partitions, and the view of a wide table's join.");

  static final ConfigOption<Integer> POOL_SIZE =
      key("connection.pool.size")
          .intType()
          .defaultValue(2)
          .withDescription(
              "The connections of each writing subtask, and of each TaskManager's lookups.");

  static final ConfigOption<Duration> RETRY_TIMEOUT =
      key("connection.max-retry-timeout")
          .durationType()
          .defaultValue(Duration.ofSeconds(60))
          .withDescription(
              "How long a write is tried again after a deadlock or a lost connection.");

  static final ConfigOption<OnConflict> ON_CONFLICT =
      key("sink.on-conflict-action")
          .enumType(OnConflict.class)
          .defaultValue(OnConflict.UPDATE)
          .withDescription("What an insert does to a key that has a row.");

  static final ConfigOption<DeleteStrategy> DELETE_STRATEGY =
      key("sink.delete-strategy")
          .enumType(DeleteStrategy.class)
          .defaultValue(DeleteStrategy.OWN_COLUMNS)
          .withDescription("What a retraction does in a table without 'weft.join'.");

  static final ConfigOption<Boolean> CREATE_PARTITIONS =
      key("sink.create-missing-partition")
          .booleanType()
          .noDefaultValue()
          .withDescription(
              "Creates the list partition that a row needs. By default, as 'weft.create-table'.");

  static final ConfigOption<Integer> FETCH_SIZE =
      key("scan.fetch-size")
          .intType()
          .defaultValue(50_000)
          .withDescription(
              "The most rows that a scan fetches at a time. It keeps to a few megabytes anyway.");

  /** Each of these must be at least 1. */
  static final List<ConfigOption<Integer>> COUNTS =
      List.of(
          POOL_SIZE,
          FETCH_SIZE,
          DirectWriter.MAX_ROWS,
          FactoryUtil.SINK_PARALLELISM,
          FactoryUtil.SOURCE_PARALLELISM);

  /** All that do not start with {@code weft.}, {@code fields.} or {@code properties.}. */
  static final List<ConfigOption<?>> ALL =
      Stream.<List<? extends ConfigOption<?>>>of(
              List.of(
                  FactoryUtil.CONNECTOR,
                  URL,
                  TABLE_NAME,
                  USERNAME,
                  PASSWORD,
                  RETRY_TIMEOUT,
                  ON_CONFLICT,
                  DELETE_STRATEGY,
                  CREATE_PARTITIONS),
              COUNTS,
              Policies.FLINK_OPTIONS)
          .<ConfigOption<?>>flatMap(List::stream)
          .toList();

  private PostgresOptions() {}

  /** The values of {@code sink.on-conflict-action}. */
  enum OnConflict {
    /** Sets the columns that the insert writes. */
    UPDATE,
    /** Also resets all others. */
    REPLACE,
    /** Keeps the first row. */
    IGNORE
  }

  /** The values of {@code sink.delete-strategy}. All but the first are Hologres's. */
  enum DeleteStrategy {
    OWN_COLUMNS(Retracting.ALL, WriteMode.Removal.IF_COVERED),
    CHANGELOG_STANDARD(Retracting.ALL, WriteMode.Removal.ALWAYS),
    DELETE_ROW_ON_PK(Retracting.DELETES, WriteMode.Removal.ALWAYS),
    NON_PK_FIELD_TO_NULL(Retracting.DELETES, WriteMode.Removal.NEVER),
    IGNORE_DELETE(Retracting.NONE, WriteMode.Removal.IGNORED);

    final Retracting retracting;
    final WriteMode.Removal removal;

    DeleteStrategy(Retracting retracting, WriteMode.Removal removal) {
      this.retracting = retracting;
      this.removal = removal;
    }
  }
}
