package io.weft.sql.module;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Prober;
import io.weft.sql.testing.Session;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A dimension in Iceberg, whose connector has no lookup of its own. */
class IcebergTest {
  @RegisterExtension final Lake lake = new Lake();

  @Test
  void itIsLookedUpAndReloadedAndItsCatalogStillMergesScans() {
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
                  'weft.cache' = 'full', 'weft.refresh-interval' = '100 ms')"""
                    .formatted(warehouse));
    Prober prober =
        Prober.leftJoin(
            sql, "INT", "d.name", "dim", "d.id = f.k AND d.country = 'US' AND d.id > 2");
    assertThat(List.of(7, 8)).flatMap(prober::probe).containsExactly("Ann", "null");

    batch.execute("INSERT OVERWRITE ice.shop.people VALUES (8, 'Cy', 'US')");
    prober.await(8, "Cy");
    assertThat(prober.probe(7)).containsExactly("null");
    assertThat(
            batch.rows(
                "SELECT name FROM ice.shop.people UNION ALL SELECT country FROM ice.shop.people"))
        .containsExactlyInAnyOrder("Bo", "Cy", "DE", "US");
  }
}
