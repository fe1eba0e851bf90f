package io.weft.sql.postgres;

import static org.apache.flink.configuration.ConfigOptions.key;

import io.weft.core.state.Uids;
import io.weft.lookup.Policies;
import io.weft.postgres.log.LogOptions;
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
              "`jdbc:postgresql://host:port/database`, with any of the driver's parameters.");

  static final ConfigOption<String> TABLE_NAME =
      key("table-name")
          .stringType()
          .noDefaultValue()
          .withDescription("`table` or `schema.table`. A part with a dot stands in double quotes.");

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
              "The connections of each writing subtask, and of each TaskManager's lookups in one table.");

  static final ConfigOption<Duration> RETRY_TIMEOUT =
      key("connection.max-retry-timeout")
          .durationType()
          .defaultValue(Duration.ofSeconds(60))
          .withDescription(
              "How long a write or a changelog tries again after a deadlock or a lost connection.");

  static final ConfigOption<OnConflict> ON_CONFLICT =
      key("sink.on-conflict-action")
          .enumType(OnConflict.class)
          .defaultValue(OnConflict.UPDATE)
          .withDescription("What an insert does to a key that has a row.");

  static final ConfigOption<DeleteStrategy> DELETE_STRATEGY =
      key("sink.delete-strategy")
          .enumType(DeleteStrategy.class)
          .defaultValue(DeleteStrategy.OWN_COLUMNS)
          .withDescription("What a retraction does in a table without `weft.join`.");

  static final ConfigOption<Guarantee> GUARANTEE =
      key("sink.delivery-guarantee")
          .enumType(Guarantee.class)
          .noDefaultValue()
          .withDescription(
              "`at-least-once` allows a table with no primary key, where a retry or a restart can repeat rows.");

  static final ConfigOption<Boolean> CREATE_PARTITIONS =
      key("sink.create-missing-partition")
          .booleanType()
          .noDefaultValue()
          .withDescription(
              "Creates the list partition that a row needs. By default, as `weft.create-table`.");

  static final ConfigOption<Integer> FETCH_SIZE =
      key("scan.fetch-size")
          .intType()
          .defaultValue(50_000)
          .withDescription(
              "The most rows that a scan fetches at a time. It keeps to a few megabytes anyway.");

  static final ConfigOption<LogOptions.Start> STARTUP_MODE =
      key("scan.startup.mode")
          .enumType(LogOptions.Start.class)
          .defaultValue(LogOptions.Start.INITIAL)
          .withDescription("Where a changelog starts.");

  static final ConfigOption<String> STARTUP_LSN =
      key("scan.startup.lsn")
          .stringType()
          .noDefaultValue()
          .withDescription("For `specific-offset`: the log position, such as `16/B374D848`.");

  static final ConfigOption<String> SLOT_NAME =
      key("slot.name")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "The replication slot to create, which must not exist yet, or the one to read on from. By default, `weft_<table>_<random>`.");

  static final ConfigOption<String> PUBLICATION_NAME =
      key("publication.name")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "The publication to read. By default, the smallest that covers the table.");

  static final ConfigOption<Integer> CHUNK_SIZE =
      key("scan.incremental.snapshot.chunk.size")
          .intType()
          .defaultValue(100_000)
          .withDescription(
              "The rows that a changelog's snapshot reads in one transaction. It doubles after every 32 chunks.");

  static final ConfigOption<Boolean> IGNORE_TRUNCATE =
      key("scan.ignore-truncate")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "Goes on after `TRUNCATE`, and after a partition is dropped, detached or attached with rows. Those rows are then not retracted, or not inserted.");

  /** Those of logical replication, which only PostgreSQL itself has. */
  static final List<ConfigOption<?>> LOG =
      List.of(STARTUP_MODE, STARTUP_LSN, SLOT_NAME, PUBLICATION_NAME, CHUNK_SIZE, IGNORE_TRUNCATE);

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
                  GUARANTEE,
                  CREATE_PARTITIONS,
                  Uids.SOURCE_SUFFIX),
              COUNTS,
              Policies.FLINK_OPTIONS)
          .<ConfigOption<?>>flatMap(List::stream)
          .toList();

  private PostgresOptions() {}

  /** The one value of {@code sink.delivery-guarantee}. */
  enum Guarantee {
    AT_LEAST_ONCE;

    @Override
    public String toString() {
      return "at-least-once";
    }
  }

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
