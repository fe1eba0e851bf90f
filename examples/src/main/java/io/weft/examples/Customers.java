package io.weft.examples;

import io.weft.cli.Session;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/**
 * The catalog {@code lake} with the table {@code customers}, which the Java examples start from.
 */
final class Customers {
  private Customers() {}

  static StreamTableEnvironment create(StreamExecutionEnvironment env, Path warehouse)
      throws ExecutionException, InterruptedException {
    StreamTableEnvironment tables = StreamTableEnvironment.create(env);
    tables.executeSql(
        "CREATE CATALOG lake WITH ('type' = 'weft-paimon', 'warehouse' = %s)"
            .formatted(Session.literal(warehouse)));
    tables.useCatalog("lake");
    tables.executeSql(
        """
        CREATE TABLE customers (
          customer_id BIGINT PRIMARY KEY NOT ENFORCED, name STRING, city STRING, active BOOLEAN
        ) WITH ('bucket' = '1')\
        """);
    tables
        .executeSql(
            """
            INSERT INTO customers VALUES
              (1, 'Acme', 'Zürich', TRUE), (2, 'Globex', 'Lagos', TRUE), (3, 'Initech', 'Lima', FALSE)\
            """)
        .await();
    return tables;
  }
}
