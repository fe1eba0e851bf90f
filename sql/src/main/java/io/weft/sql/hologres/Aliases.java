package io.weft.sql.hologres;

import static io.weft.sql.hologres.Alias.number;
import static io.weft.sql.hologres.Alias.option;
import static io.weft.sql.hologres.Alias.value;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The options of the Hologres Flink connectors (open-source 1.4 and 1.6, VVR 8 and 11), and what
 * becomes of each. Targets are {@code weft-postgres}'s options, except for those that {@link
 * Translation} puts together from several.
 */
final class Aliases {
  static final String ENDPOINT = "endpoint";
  static final String DATABASE = "dbname";
  static final String TABLE = "table-name";
  static final String CONFLICTS = "sink.on-conflict-action";
  static final String DELETES = "sink.delete-strategy";
  static final String GUARD = "sink.check-and-put.column";
  static final String GUARD_OPERATOR = "sink.check-and-put.operator";
  static final String OWN_COLUMNS = "own_columns";
  static final String CACHE = "lookup.cache";
  static final String CACHE_ROWS = "lookup.partial-cache.max-rows";
  static final String STARTUP = "source.binlog.startup-mode";
  static final String START_TIME = "startTime";
  static final String AT_TIME = "TIMESTAMP";

  private static final String CHANGE_MODE = "source.binlog.change-log-mode";
  private static final String NAME_A_CHILD =
      "Weft reads one table's binlog. Name a child table, and read several with UNION ALL.";
  private static final String USE_GROUPS =
      " Give each stream its columns with 'fields.<v>.sequence-group'.";

  /** Read for every use of a table. */
  static final List<Alias> CONNECTION =
      List.of(
          option("endpoint").to(ENDPOINT),
          option("dbname").to(DATABASE),
          option("url").refused("Hologres is named by 'endpoint' and 'dbname'. Set those."),
          option("tablename", "table-name").to(TABLE),
          option("username").to("username"),
          option("password").to("password"),
          option("connection.pool.size", "connectionSize").to("connection.pool.size"),
          option("connection.ssl.mode")
              .to(
                  "properties.sslmode",
                  value("disable", "disable"),
                  value("require", "require"),
                  value("verify-ca", "verify-ca"),
                  value("verify-full", "verify-full")),
          option("connection.ssl.root-cert.location").to("properties.sslrootcert"),
          option("connection.akv4.enabled")
              .only("false", "Weft logs in with the password. Remove the option."),
          option("type-mapping.timestamp-converting.legacy")
              .only(
                  "false",
                  "Weft never converts times by the JVM's zone. Remove the option, and declare"
                      + " timestamptz columns as TIMESTAMP_LTZ."),
          option("connection.akv4.region").accepted(),
          option("connection.pool.name", "connectionPoolName").accepted(),
          option("connection.fixed", "connection.fixed.enabled", "fixedConnectionMode").accepted(),
          option("connection.direct", "jdbcDirectConnect", "jdbcCopyWriteDirectConnect").accepted(),
          option("connection.max-idle-ms", "jdbcConnectionMaxIdleMs").accepted(),
          option("connection.meta-cache-ttl-ms", "meta-cache-ttl-ms", "jdbcMetaCacheTTL")
              .accepted(),
          option("jdbcMetaAutoRefreshFactor").accepted(),
          option("retry-count", "jdbcRetryCount", "jdbcReadRetryCount").accepted(),
          option("retry-sleep-step-ms", "jdbcRetrySleepStepMs", "jdbcRetrySleepInitMs").accepted(),
          option("statement-timeout-seconds").accepted(),
          option("serverless-computing.enabled").accepted(),
          option("serverless-computing.query-priority", "serverless-computing-query-priority")
              .accepted(),
          option("sdkMode", "useRpcMode").accepted(),
          // It only chooses defaults, and a sink must state those that matter.
          option("property-version").accepted());

  /** Read only when the table is written. */
  static final List<Alias> SINK =
      List.of(
          option("sink.on-conflict-action", "mutateType")
              .to(
                  CONFLICTS,
                  value("INSERT_OR_UPDATE", "update"),
                  value("INSERT_OR_REPLACE", "replace"),
                  value("INSERT_OR_IGNORE", "ignore"),
                  value("update", "update"),
                  value("replace", "replace"),
                  value("ignore", "ignore")),
          option("insertOrUpdate")
              .to(CONFLICTS, value("true", "update"), value("false", "ignore", "replace")),
          option("sink.delete-strategy")
              .to(
                  DELETES,
                  value("IGNORE_DELETE", "ignore_delete"),
                  value("NON_PK_FIELD_TO_NULL", "non_pk_field_to_null"),
                  value("DELETE_ROW_ON_PK", "delete_row_on_pk"),
                  value("CHANGELOG_STANDARD", "changelog_standard"),
                  value("OWN_COLUMNS", OWN_COLUMNS)),
          option("sink.ignore-delete", "ignoreDelete")
              .to(
                  DELETES,
                  value("true", "ignore_delete"),
                  value(
                      "false",
                      "changelog_standard",
                      "delete_row_on_pk",
                      "non_pk_field_to_null",
                      OWN_COLUMNS)),
          option("sink.create-missing-partition", "createPartTable")
              .to("sink.create-missing-partition", value("true", "true"), value("false", "false")),
          option("sink.insert.batch-size", "jdbcWriteBatchSize").to("sink.buffer-flush.max-rows"),
          option("sink.insert.batch-total-byte-size", "jdbcWriteBatchTotalByteSize")
              .to("weft.sink.buffer-size", bytes -> number(bytes) + " b"),
          option(GUARD, "sink.insert.check-and-put.column", "check-and-put.column").to(GUARD),
          option(GUARD_OPERATOR, "sink.insert.check-and-put.operator", "check-and-put.operator")
              .to(GUARD_OPERATOR, operator -> operator.strip().toUpperCase(Locale.ROOT)),
          option(
                  "sink.check-and-put.null-as",
                  "sink.insert.check-and-put.null-as",
                  "check-and-put.null-as")
              .refused(
                  "a stored NULL is below every sequence. If that is meant, remove the option."),
          option("sink.insert.conflict-update-set", "sink.insert.conflict-where")
              .refused("Weft runs no SQL text from options." + USE_GROUPS),
          option(
                  "sink.ignore-null-when-update.enabled",
                  "sink.ignore-null-when-update-by-expr.enabled",
                  "ignoreNullWhenUpdate")
              .only(
                  "false",
                  "Weft writes a NULL like any other value. Remove the option, and list in each"
                      + " INSERT only the columns that its stream has."),
          option("sink.partial-insert.enabled", "partial-insert.enabled")
              .only(
                  "true",
                  "an INSERT writes only the columns that it lists. Remove the option, and the"
                      + " column list too if the other columns are to become NULL."),
          option("sink.deduplication.enabled", "deduplication.enabled")
              .only(
                  "true",
                  "changes to one key merge in the buffer, so the binlog may skip some. If that"
                      + " will do, remove the option."),
          option("sink.insert.dirty-data-strategy", "actionOnInsert")
              .only(
                  "EXCEPTION",
                  "Weft drops no row. Remove the option, and filter bad rows out in the query."),
          option("sink.remove-u0000-in-text.enabled", "remove-u0000-in-text.enabled")
              .only(
                  "false",
                  "Weft changes no text. Remove the option, and write REPLACE(c, CHR(0), '') in"
                      + " the query."),
          option("sink.default-for-not-null-column.enabled", "jdbcEnableDefaultForNotNullColumn")
              .only(
                  "false",
                  "Weft invents no value. Remove the option, and write COALESCE in the query."),
          option(
                  "sink.multi-table.datatype-tolerant.enabled",
                  "sink.multi-table.extra-column-tolerant.enabled")
              .only("false", "the DDL must match the table. Remove the option."),
          option("sink.write-mode", "jdbcCopyWriteMode", "bulkLoad").accepted(),
          option("sink.copy.format", "jdbcCopyWriteFormat").accepted(),
          option("sink.insert.batch-byte-size", "jdbcWriteBatchByteSize").accepted(),
          option("sink.insert.flush-interval-ms", "jdbcWriteFlushInterval").accepted(),
          option("sink.aggressive.enabled", "sink.aggressive-flush.enabled", "aggressive.enabled")
              .accepted(),
          option("sink.insert.legacy-put-handler", "jdbcUseLegacyPutHandler").accepted(),
          option("sink.hold-on-update-before.enabled", "hold-on-update-before.enabled").accepted(),
          option("sink.affect-rows.enabled", "affect-rows.enabled").accepted(),
          option(
                  "sink.reshuffle-by-holo-distribution-key.enabled",
                  "reshuffle-by-holo-distribution-key.enabled",
                  "target-shards.enabled")
              .accepted(),
          option("sink.dirty-data-check.enabled", "sink.api-version-v2.enabled").accepted(),
          option("partitionRouter", "splitDataSize").accepted(),
          // They split a STRING into an array, a pairing of types that Weft refuses at start-up.
          option("arrayDelimiter", "field_delimiter").accepted());

  /** Read only when the table is looked up or scanned. */
  static final List<Alias> SOURCE =
      List.of(
          option("cache").to(CACHE, value("None", "NONE"), value("LRU", "PARTIAL")),
          option(CACHE)
              .to(CACHE, value("NONE", "NONE"), value("PARTIAL", "PARTIAL"), value("FULL", "FULL")),
          option("cacheSize").to(CACHE_ROWS),
          option("cacheTTLMs")
              .to("lookup.partial-cache.expire-after-write", ttl -> number(ttl) + " ms"),
          option("cacheEmpty")
              .to(
                  "lookup.partial-cache.cache-missing-key",
                  value("true", "true"),
                  value("false", "false")),
          option("source.scan.fetch-size", "jdbcScanFetchSize").to("scan.fetch-size"),
          option("lookup.insert-if-not-exists", "insertIfNotExists")
              .only(
                  "false",
                  "a lookup never writes. Insert the keys with a statement of their own and"
                      + " 'sink.on-conflict-action' = 'INSERT_OR_IGNORE', and join with the LOOKUP"
                      + " hint's retry."),
          option("lookup.async", "async").accepted(),
          option("lookup.read.batch-size", "jdbcReadBatchSize").accepted(),
          option("lookup.read.batch-queue-size", "jdbcReadBatchQueueSize").accepted(),
          option("lookup.read.timeout-ms", "jdbcReadTimeoutMs").accepted(),
          option("lookup.read.column-table.enabled").accepted(),
          option(
                  "source.scan.timeout-seconds",
                  "jdbcScanTimeoutSeconds",
                  "jdbcScanTransactionSessionTimeoutSeconds")
              .accepted(),
          option(
                  "source.filter-push-down.enabled",
                  "source.scan.filter-push-down.enabled",
                  "lookup.filter-push-down.enabled",
                  "enable_filter_push_down")
              .accepted(),
          option("scan.prefer.physical-column.over.metadata-column").accepted());

  /** Read only when the table is scanned as a stream. */
  static final List<Alias> BINLOG =
      List.of(
          option(STARTUP, "binlogStartupMode", "scan.startup.mode")
              .to(
                  STARTUP,
                  value("INITIAL", "SNAPSHOT"),
                  value("EARLIEST_OFFSET", "EARLIEST"),
                  value("LATEST_OFFSET", "LATEST"),
                  value("TIMESTAMP", AT_TIME)),
          option(START_TIME).to(START_TIME),
          option("source.binlog", "binlog")
              .only(
                  "true",
                  "a stream always follows the binlog. Remove the option, or read in batch mode."),
          option("source.binlog.change-log-mode")
              .to(CHANGE_MODE, value("ALL", "ALL"), value("UPSERT", "ALL")),
          option("cdcMode")
              .only(
                  "true",
                  "Weft gives changes, and not records as inserts. If that will do, remove the option."),
          option("jdbcBinlogSlotName")
              .refused(
                  "Weft keeps its positions in checkpoints, and uses no slot. Remove the option."),
          option("source.binlog.partition-binlog-mode", "partition-binlog.mode")
              .only("DISABLE", NAME_A_CHILD),
          option("source.binlog.partition-values-to-read", "partition-values-to-read")
              .refused(NAME_A_CHILD),
          option(
                  "source.binlog.partition-binlog-lateness-timeout-minutes",
                  "partition-binlog-lateness-timeout-minutes")
              .accepted(),
          option("source.binlog.read-mode", "upsertSource").accepted(),
          option("source.binlog.batch-size", "binlogBatchReadSize").accepted(),
          option("source.binlog.request-timeout-ms", "binlogMaxRetryTimes", "binlogRetryIntervalMs")
              .accepted(),
          option(
                  "source.binlog.project-columns.enabled",
                  "source.binlog.compression.enabled",
                  "source.binlog.filter-push-down.enabled")
              .accepted());

  static final List<Alias> ALL =
      Stream.of(CONNECTION, SINK, SOURCE, BINLOG).flatMap(List::stream).toList();

  private Aliases() {}
}
