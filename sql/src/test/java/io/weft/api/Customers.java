package io.weft.api;

import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Session;

/** The dimension of the Java API's tests. */
final class Customers {
  private Customers() {}

  static Session create(Lake lake) {
    return lake.batch()
        .execute(
            """
            CREATE TABLE customers (
              customer_id BIGINT PRIMARY KEY NOT ENFORCED, name STRING NOT NULL, country VARCHAR(2),
              active BOOLEAN, credit DECIMAL(6, 2), tier INT, joined TIMESTAMP(3), score DOUBLE
            ) WITH ('bucket' = '2')\
            """);
  }

  static Session fill(Lake lake) {
    return create(lake)
        .execute(
            """
            INSERT INTO customers VALUES
              (1, 'Ada', 'US', TRUE, 1.01, 1, TIMESTAMP '2024-01-01 00:00:00', 0.5),
              (2, 'Bo', 'US', FALSE, 20, 2, TIMESTAMP '2025-01-01 00:00:00', 2),
              (3, 'Cy', 'DE', TRUE, 30, CAST(NULL AS INT), TIMESTAMP '2026-01-01 00:00:00', 3)\
            """);
  }
}
