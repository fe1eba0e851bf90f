package example;

import io.weft.api.LookupTable;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** Writes a wide table in SQL, and looks its rows up from a DataStream. */
public final class Orders {
  public record Order(String status, Integer subsidy) {}

  private Orders() {}

  /** Takes the directory in which to make a warehouse. */
  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.setParallelism(1);
    StreamTableEnvironment tables = StreamTableEnvironment.create(env);
    tables.executeSql(
        "CREATE CATALOG lake WITH ('type' = 'weft-paimon', 'warehouse' = '%s')"
            .formatted(Files.createTempDirectory(Path.of(args[0]), "lake").toUri()));
    tables.useCatalog("lake");
    tables.executeSql(
        """
        CREATE TABLE order_wide (
          order_id INT PRIMARY KEY NOT ENFORCED,
          status STRING, order_ver INT,
          subsidy INT, subsidy_ver INT
        ) WITH (
          'weft.join' = 'left', 'bucket' = '1',
          'fields.order_ver.sequence-group'   = 'status',
          'fields.subsidy_ver.sequence-group' = 'subsidy'
        )""");
    tables
        .executeSql(
            """
            EXECUTE STATEMENT SET BEGIN
              INSERT INTO order_wide (order_id, status, order_ver)
                VALUES (1, 'packed', 2), (1, 'placed', 1), (2, 'placed', 1);
              INSERT INTO order_wide (order_id, subsidy, subsidy_ver) VALUES (1, 15, 1), (3, 9, 1);
            END""")
        .await();

    LookupTable.of(tables, "order_wide")
        .join(env.fromData(1, 2, 3))
        .on("order_id", id -> id)
        .as(Order.class)
        .left()
        .apply((id, order) -> "order " + id + ": " + order)
        .executeAndCollect()
        .forEachRemaining(System.out::println);
  }
}
