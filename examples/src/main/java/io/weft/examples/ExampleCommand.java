package io.weft.examples;

import io.weft.cli.EmbeddedFlink;
import io.weft.cli.Subcommand;
import java.io.PrintWriter;
import java.nio.file.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code bin/weft example NAME}. */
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
        case FUNCTION -> FunctionExample.run(Customers.create(env, warehouse), out);
        case DATASTREAM -> DataStreamExample.run(env, Customers.create(env, warehouse), out);
        case WIDE -> WideExample.run(env, Customers.create(env, warehouse), out);
        case LAYERS -> new LayersExample(warehouse, out).run(flink);
        case KAFKA -> KafkaExample.run(flink, warehouse, out);
      }
    }
    out.flush();
    return ExitCode.OK;
  }
}
