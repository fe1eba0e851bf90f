package io.weft.sql.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.fuzz.Fuzz;
import io.weft.sql.hologres.Translation;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.factories.FactoryUtil;
import org.junit.jupiter.api.Test;

/** Plans a table for each of its uses. Nothing here opens a connection. */
class OptionsFuzzTest {
  private static final List<String> VALUES =
      List.of(
          "1",
          "100",
          "true",
          "10 ms",
          "16 mb",
          "ignore",
          "LRU",
          "full",
          "latest-offset",
          "16/B374D848",
          "2026-01-02 08:00:00",
          "s.t",
          "v",
          "127.0.0.1:1",
          "jdbc:postgresql://127.0.0.1:1/db?a=%20");
  private static final ResolvedSchema COLUMNS =
      new ResolvedSchema(
          List.of(
              Column.physical("id", DataTypes.INT().notNull()),
              Column.physical("v", DataTypes.INT())),
          List.of(),
          UniqueConstraint.primaryKey("key", List.of("id")));
  private static final Schema DECLARED = Schema.newBuilder().fromResolvedSchema(COLUMNS).build();

  @Test
  void ofPostgres() {
    fuzz(
        new PostgresFactory(),
        Map.of("url", "jdbc:postgresql://127.0.0.1:1/db", "table-name", "t"),
        Stream.concat(PostgresOptions.ALL.stream(), PostgresOptions.LOG.stream())
            .map(ConfigOption::key)
            .toList());
  }

  @Test
  void ofHologres() {
    fuzz(
        new HologresFactory(),
        Map.of(
            "endpoint",
            "127.0.0.1:1",
            "dbname",
            "db",
            "tablename",
            "t",
            "mutateType",
            "update",
            "ignoreDelete",
            "false"),
        List.of(
            "endpoint",
            "dbname",
            "tablename",
            "mutateType",
            "connectionSize",
            "cache",
            "cacheSize",
            "cacheTTLMs",
            "startTime",
            "jdbcWriteBatchTotalByteSize",
            "check-and-put.column"));
  }

  private static void fuzz(
      RowStoreFactory connector, Map<String, String> needed, List<String> keys) {
    double refused = 0;
    for (String key : keys) {
      refused +=
          Fuzz.texts(
              40,
              VALUES,
              value -> {
                Map<String, String> options = new HashMap<>(needed);
                options.put(key, value);
                plan(connector, options);
              });
    }
    assertThat(refused / keys.size()).isBetween(0.1, 0.9);
  }

  private static void plan(RowStoreFactory connector, Map<String, String> options) {
    var context =
        new FactoryUtil.DefaultDynamicTableContext(
            ObjectIdentifier.of("c", "d", "t"),
            new ResolvedCatalogTable(
                CatalogTable.newBuilder().schema(DECLARED).options(options).build(), COLUMNS),
            Map.of(),
            new Configuration(),
            OptionsFuzzTest.class.getClassLoader(),
            true);
    new PostgresTableSink(connector.declare(options, context, true))
        .getChangelogMode(ChangelogMode.insertOnly());
    PostgresTableSource source =
        new PostgresTableSource(connector, connector.declare(options, context, false));
    source.dimension();
    if (connector instanceof PostgresFactory) {
      source.changeLog();
    } else {
      // A binlog would be refused whatever its options, as these tests have no holo-client.
      new Translation("t", List.of("id", "v"), List.of("id"))
          .start(options, List.of(), ZoneOffset.UTC);
    }
  }
}
