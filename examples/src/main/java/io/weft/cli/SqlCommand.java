package io.weft.cli;

import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code bin/weft sql FILE}. */
@Command(name = "sql", description = "Run a Flink SQL script, and print its results as tables.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class SqlCommand implements Subcommand {
  @Spec CommandSpec spec;

  @Parameters(paramLabel = "FILE", description = "The script, in UTF-8.")
  Path file;

  @Override
  public Integer call() throws IOException {
    Script script = Script.read(file);
    try (EmbeddedFlink flink = new EmbeddedFlink();
        Session session = new Session(flink)) {
      script.run(session, spec.commandLine().getOut());
    }
    return ExitCode.OK;
  }
}
