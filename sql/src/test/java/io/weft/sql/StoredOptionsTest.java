package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Session;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogMaterializedTable;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.IntervalFreshness;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogMaterializedTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** No statement stores an option that only Weft can read. */
class StoredOptionsTest {

  private static final String PLAIN = "CREATE TABLE plain (id INT PRIMARY KEY NOT ENFORCED, v INT)";
  private static final String WIDE =
      PLAIN.replace("plain", "wide")
          + " WITH ('weft.join' = 'full', 'fields.v.sequence-group' = '')";

  @RegisterExtension final Lake lake = new Lake();

  private static void refuses(Session sql, String statement, String message) {
    assertThatThrownBy(() -> sql.execute(statement), statement).hasStackTraceContaining(message);
  }

  @Test
  void theConnectorIsOnlyShown() throws Exception {
    Session sql = lake.batch().execute(PLAIN, WIDE);
    Catalog catalog = sql.tables().getCatalog("lake").orElseThrow();
    for (String table : List.of("plain", "wide")) {
      sql.execute(
          "ALTER TABLE %s SET ('write-only' = 'true')".formatted(table),
          "ALTER TABLE %s RESET ('write-only')".formatted(table),
          "ALTER TABLE %s ADD more INT".formatted(table),
          "CREATE TABLE like_%1$s LIKE %1$s".formatted(table));
      refuses(
          sql,
          "ALTER TABLE %s SET ('connector' = 'weft-paimon')".formatted(table),
          "Cannot set 'connector' on default." + table);
    }
    ObjectPath plain = new ObjectPath("default", "plain");
    catalog.alterTable(plain, catalog.getTable(plain), false);
    String selected = "TABLE selected WITH ('connector' = 'weft-paimon') AS SELECT 1 AS id";
    sql.execute("CREATE " + selected);
    assertThat(lake.table("selected").options()).doesNotContainKey("connector");
    sql.execute("REPLACE " + selected);
    ObjectPath view = new ObjectPath("default", "materialized");
    catalog.createTable(view, materialized(), false);

    assertThat(catalog.listTables("default"))
        .hasSize(6)
        .allSatisfy(
            table -> assertThat(lake.table(table).options()).doesNotContainKey("connector"));
  }

  private static ResolvedCatalogMaterializedTable materialized() {
    ResolvedSchema schema = ResolvedSchema.of(Column.physical("id", DataTypes.INT()));
    IntervalFreshness freshness = IntervalFreshness.ofMinute("1");
    return new ResolvedCatalogMaterializedTable(
        CatalogMaterializedTable.newBuilder()
            .schema(Schema.newBuilder().fromResolvedSchema(schema).build())
            .options(Map.of("connector", "weft-paimon"))
            .definitionQuery("SELECT id FROM plain")
            .freshness(freshness)
            .logicalRefreshMode(CatalogMaterializedTable.LogicalRefreshMode.CONTINUOUS)
            .refreshMode(CatalogMaterializedTable.RefreshMode.CONTINUOUS)
            .refreshStatus(CatalogMaterializedTable.RefreshStatus.INITIALIZING)
            .build(),
        schema,
        CatalogMaterializedTable.RefreshMode.CONTINUOUS,
        freshness);
  }

  @Test
  void theWritersOwnFormatCannotBeChosen() {
    String option = "('file.format' = 'weft-internal-parquet')";
    String message = "no reader without Weft could open the table";
    Session sql = lake.batch().execute(PLAIN, WIDE);
    for (String table : List.of("plain", "wide")) {
      refuses(sql, "ALTER TABLE %s SET %s".formatted(table, option), message);
      refuses(
          sql, "INSERT INTO %s /*+ OPTIONS%s */ VALUES (1, 1)".formatted(table, option), message);
    }
    String create = "CREATE TABLE t (id INT) WITH " + option;
    refuses(sql, create, message);
    refuses(lake.session("paimon", RuntimeExecutionMode.BATCH, 1), create, message);
  }

  /** Without these statistics, a later job would not find the stamps that it must exceed. */
  @Test
  void aHintCannotChangeTheLayout() {
    refuses(
        lake.batch().execute(WIDE),
        "INSERT INTO wide /*+ OPTIONS('fields._weft_stamp_v.stats-mode' = 'none') */ VALUES (1, 1)",
        "Cannot set 'fields._weft_stamp_v.stats-mode' for one statement");
  }
}
