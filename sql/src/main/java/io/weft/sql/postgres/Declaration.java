package io.weft.sql.postgres;

import static io.weft.sql.postgres.PostgresOptions.ALL;
import static io.weft.sql.postgres.PostgresOptions.COUNTS;
import static io.weft.sql.postgres.PostgresOptions.CREATE_TABLE;
import static io.weft.sql.postgres.PostgresOptions.PASSWORD;
import static io.weft.sql.postgres.PostgresOptions.POOL_SIZE;
import static io.weft.sql.postgres.PostgresOptions.PROPERTIES;
import static io.weft.sql.postgres.PostgresOptions.RETRY_TIMEOUT;
import static io.weft.sql.postgres.PostgresOptions.TABLE_NAME;
import static io.weft.sql.postgres.PostgresOptions.URL;
import static io.weft.sql.postgres.PostgresOptions.USERNAME;

import io.weft.core.group.Aggregate;
import io.weft.core.group.GroupOptions;
import io.weft.core.group.WideTable;
import io.weft.core.option.OptionValues;
import io.weft.postgres.Dialect;
import io.weft.postgres.Server;
import io.weft.postgres.Sql;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.table.TableName;
import io.weft.sql.WeftOptions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.logical.RowType;

/**
 * A row store's table in a DDL, read and checked.
 *
 * @param options in the spelling of {@code weft-postgres}
 */
record Declaration(
    DeclaredTable table, Configuration options, DynamicTableFactory.Context context) {
  /** Each has a thread and a buffer. */
  private static final int MOST_CONNECTIONS = 1000;

  static Declaration of(
      Map<String, String> options, Dialect dialect, DynamicTableFactory.Context context) {
    String id = context.getObjectIdentifier().asSummaryString();
    Configuration config = check(id, options);
    TableName name = TableName.parse(config.get(TABLE_NAME));
    RowType type = (RowType) context.getPhysicalRowDataType().getLogicalType();
    List<String> key =
        Arrays.stream(context.getPrimaryKeyIndexes()).mapToObj(type.getFieldNames()::get).toList();
    List<String> partitionKey = context.getCatalogTable().getPartitionKeys();
    if (!key.isEmpty() && !key.containsAll(partitionKey)) {
      throw new ValidationException(
          String.format(
              "Cannot partition %s by %s: the primary key %s must hold every partition column. Add them to it.",
              id, partitionKey, key));
    }
    WideTable wide =
        config.contains(GroupOptions.JOIN)
            ? WideTable.of(name.toString(), type, key, partitionKey, options)
            : null;
    if (wide != null) {
      wide.aggregates().forEach((column, function) -> checkRepeatable(id, column, function));
    }
    Map<String, String> properties =
        new HashMap<>(ConfigurationUtils.getPrefixedKeyValuePairs(PROPERTIES, config));
    config.getOptional(USERNAME).ifPresent(user -> properties.put("user", user));
    config.getOptional(PASSWORD).ifPresent(password -> properties.put("password", password));
    return new Declaration(
        new DeclaredTable(
            new Server(config.get(URL), properties, dialect),
            name,
            type,
            key,
            List.copyOf(partitionKey),
            wide,
            config.get(CREATE_TABLE),
            config.get(POOL_SIZE),
            config.get(RETRY_TIMEOUT)),
        config,
        context);
  }

  private static void checkRepeatable(String id, String column, Aggregate function) {
    if (function == Aggregate.SUM) {
      throw new ValidationException(
          String.format(
              "Cannot use '%s' = 'sum' on %s: a row store is written at least once, so a retry or"
                  + " a restart would add an amount twice. Write the result of a GROUP BY into an"
                  + " arrival group, or use a Paimon table.",
              Aggregate.optionKey(column), id));
    }
  }

  private static Configuration check(String id, Map<String, String> options) {
    WeftOptions.check(id, options);
    WeftOptions.checkAmong(
        id,
        options,
        key ->
            !key.startsWith("weft.")
                && !key.startsWith(PROPERTIES)
                && !GroupOptions.isGroup(key)
                && !(Aggregate.isOption(key) && options.containsKey(GroupOptions.JOIN.key())),
        Stream.concat(ALL.stream(), PostgresOptions.LOG.stream()).toList());
    Configuration config = Configuration.fromMap(options);
    for (ConfigOption<String> required : List.of(URL, TABLE_NAME)) {
      if (!config.contains(required)) {
        throw new ValidationException(
            String.format("Cannot use %s without the option '%s'. Set it.", id, required.key()));
      }
    }
    for (ConfigOption<Integer> count : COUNTS) {
      if (config.getOptional(count).orElse(1) < 1) {
        throw new ValidationException(
            String.format(
                "Cannot use '%s' = '%s' on %s. Use at least 1.",
                count.key(), config.get(count), id));
      }
    }
    if (config.get(POOL_SIZE) > MOST_CONNECTIONS) {
      throw OptionValues.invalid(POOL_SIZE, "it must be at most " + MOST_CONNECTIONS + ".");
    }
    String publication = config.get(PostgresOptions.PUBLICATION_NAME);
    if (publication != null && (publication.isEmpty() || Sql.isTooLong(publication))) {
      throw OptionValues.invalid(
          PostgresOptions.PUBLICATION_NAME, "a name has 1 to " + Sql.MAX_NAME_BYTES + " bytes.");
    }
    return config;
  }
}
