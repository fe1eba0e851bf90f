package io.weft.cli;

import java.util.ServiceLoader;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point of {@code bin/weft}. */
@Command(
    name = "weft",
    description = "A join's answer without a join's state, on an embedded Flink.",
    scope = ScopeType.INHERIT,
    showDefaultValues = true,
    sortOptions = false,
    usageHelpWidth = 100)
public final class Weft {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private Weft() {}

  public static void main(String[] args) {
    System.exit(commandLine(ServiceLoader.load(Subcommand.class)).execute(args));
  }

  /** The command line with these commands. A failure prints its causes and no stack trace. */
  public static CommandLine commandLine(Iterable<? extends Subcommand> commands) {
    CommandLine line = new CommandLine(new Weft());
    commands.forEach(line::addSubcommand);
    return line.setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler((failure, command, parsed) -> {
          LoggerFactory.getLogger(Weft.class).error("The command failed.", failure);
          if (!EmbeddedFlink.interrupted()) {
            command.getErr().println(Causes.describe(failure));
          }
          return ExitCode.SOFTWARE;
        });
  }
}
