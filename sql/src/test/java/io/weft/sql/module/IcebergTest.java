package io.weft.sql.module;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Prober;
import io.weft.sql.testing.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.table.api.PlanReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A dimension in Iceberg, whose connector has no lookup of its own. */
class IcebergTest {
  @RegisterExtension final Lake lake = new Lake();

  @Test
  void itIsLookedUpAndReloadedAndItsCatalogStillMergesScans() throws Exception {
    String warehouse =
        "'catalog-type' = 'hadoop', 'warehouse' = '%s'"
            .formatted(lake.directory().resolve("iceberg").toUri());
    Session batch =
        lake.batch()
            .execute(
                "LOAD MODULE weft",
                "CREATE CATALOG ice WITH ('type' = 'iceberg', 'cache-enabled' = 'false', %s)"
                    .formatted(warehouse),
                "CREATE DATABASE ice.shop",
                "CREATE TABLE ice.shop.people (id INT, name STRING, country STRING) PARTITIONED BY (country)",
                "INSERT INTO ice.shop.people VALUES (7, 'Ann', 'US'), (8, 'Bo', 'DE')");
    Session sql =
        lake.streaming(1)
            .execute(
                "LOAD MODULE weft",
                """
                CREATE TEMPORARY TABLE dim (id INT, name STRING, country STRING) WITH (
                  'connector' = 'iceberg', 'catalog-name' = 'ice', 'catalog-database' = 'shop', 'catalog-table' = 'people', %s,
                  'weft.cache' = 'full', 'weft.refresh-interval' = '100 ms')\
                """
                    .formatted(warehouse));
    Prober prober =
        Prober.leftJoin(
            sql, "INT", "d.name", "dim", "d.id = f.k AND d.country = 'US' AND d.id > 2");
    assertThat(List.of(7, 8)).flatMap(prober::probe).containsExactly("Ann", "null");

    batch.execute("INSERT OVERWRITE ice.shop.people VALUES (8, 'Cy', 'US')");
    prober.await(8, "Cy");
    assertThat(prober.probe(7)).containsExactly("null");

    Path file = Files.writeString(lake.directory().resolve("more.csv"), "Di,CH\n");
    batch.execute(
        "CREATE TEMPORARY TABLE more_people (name STRING, country STRING) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv', 'weft.cache' = 'full')"
            .formatted(file.toUri()));
    String merged = "SELECT name FROM %1$s UNION ALL SELECT country FROM %1$s";
    String theirs = merged.formatted("ice.shop.people");
    String ours = merged.formatted("more_people");
    assertThat(batch.tables().explainSql(ours + " UNION ALL " + theirs).split("Reused\\(", -1))
        .hasSize(3);
    assertThat(batch.rows(theirs + " UNION ALL " + ours))
        .containsExactlyInAnyOrder("Bo", "Cy", "DE", "US", "Di", "CH");

    batch.execute("CREATE TEMPORARY TABLE nowhere (name STRING) WITH ('connector' = 'blackhole')");
    PlanReference plan =
        PlanReference.fromJsonString(
            batch
                .tables()
                .compilePlanSql("INSERT INTO nowhere SELECT name FROM ice.shop.people")
                .asJsonString());
    assertThatThrownBy(() -> batch.tables().loadPlan(plan).execute())
        .hasStackTraceContaining("run UNLOAD MODULE weft first");
    batch.execute("UNLOAD MODULE weft").tables().loadPlan(plan).execute().await();
  }
}
