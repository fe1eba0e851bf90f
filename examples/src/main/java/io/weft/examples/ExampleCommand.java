package io.weft.examples;

import io.weft.cli.EmbeddedFlink;
import io.weft.cli.Session;
import io.weft.cli.Subcommand;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code bin/weft example NAME}. It makes the table that the examples look up in. */
@Command(name = "example", description = "Run an example program.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ExampleCommand implements Subcommand {
  enum Name {
    FUNCTION,
    DATASTREAM,
    WIDE,
    LAYERS,
    KAFKA
  }

  @Spec CommandSpec spec;

  @Parameters(paramLabel = "NAME", description = "function, datastream, wide, layers or kafka.")
  Name name;

  @Override
  public Integer call() throws Exception {
    PrintWriter out = spec.commandLine().getOut();
    try (EmbeddedFlink flink = new EmbeddedFlink()) {
      StreamExecutionEnvironment env = flink.environment();
      Path warehouse = flink.directory().resolve("warehouse");
      switch (name) {
        case FUNCTION -> FunctionExample.run(withCustomers(env, warehouse), out);
        case DATASTREAM -> DataStreamExample.run(env, withCustomers(env, warehouse), out);
        case WIDE -> WideExample.run(env, withCustomers(env, warehouse), out);
        case LAYERS -> new LayersExample(warehouse, out).run(flink);
        case KAFKA -> KafkaExample.run(flink, warehouse, out);
      }
    }
    out.flush();
    return ExitCode.OK;
  }

  private static StreamTableEnvironment withCustomers(
      StreamExecutionEnvironment env, Path warehouse)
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
          ) WITH ('bucket' = '1')""");
    tables
        .executeSql(
            """
              INSERT INTO customers VALUES
                (1, 'Acme', 'Zürich', TRUE), (2, 'Globex', 'Lagos', TRUE), (3, 'Initech', 'Lima', FALSE)""")
        .await();
    return tables;
  }
}
