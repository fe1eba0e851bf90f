package io.weft.cli;

import io.weft.api.Comparison;
import io.weft.api.Differences;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code bin/weft compare}. It fails on any difference. */
@Command(
    name = "compare",
    description = "Compare two tables or queries by key, and report their differences.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class CompareCommand implements Subcommand {
  private static final Pattern QUERY = Pattern.compile("(?is)\\s*(\\(|(select|with|values)\\s).*");

  @Spec CommandSpec spec;

  @Option(
      names = "--init",
      paramLabel = "FILE",
      description = "A SQL script that declares the catalogs and tables.")
  @Nullable Path init;

  @Option(
      names = "--key",
      paramLabel = "COLUMN",
      split = ",",
      description = "The columns that pair rows. By default, a primary key.")
  String @Nullable [] key;

  @Option(names = "--samples", description = "How many samples to show of each kind of difference.")
  int samples = 5;

  @Parameters(index = "0", paramLabel = "EXPECTED", description = "A table's path, or a query.")
  String expected;

  @Parameters(index = "1", paramLabel = "ACTUAL", description = "The same for the other side.")
  String actual;

  @Override
  public Integer call() throws IOException {
    Script script = init == null ? new Script("", "") : Script.read(init);
    PrintWriter out = spec.commandLine().getOut();
    try (EmbeddedFlink flink = new EmbeddedFlink();
        Session session = new Session(flink)) {
      script.run(session, out);
      Comparison comparison = compare(session, expected, actual).samples(samples);
      Differences found = (key == null ? comparison : comparison.by(key)).run();
      out.println(found);
      out.flush();
      return found.isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
    }
  }

  /** Plans the comparison of two tables or queries. It leaves the session in batch mode. */
  public static Comparison compare(Session session, String expected, String actual) {
    session.set(ExecutionOptions.RUNTIME_MODE.key(), "batch");
    TableEnvironment tables = session.tables();
    Function<String, Table> open =
        side -> QUERY.matcher(side).matches() ? tables.sqlQuery(side) : tables.from(side);
    return Comparison.of(open.apply(expected), open.apply(actual));
  }
}
