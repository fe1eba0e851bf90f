package io.weft.bench;

import io.weft.cli.Weft;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.ShutdownHookUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code bin/weft bench matrix}. A row that fails loses its stored scores, and the rest go on. */
@Command(name = "matrix", description = "Run the rows of the performance page, and redraw it.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class MatrixCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger(MatrixCommand.class);
  private static final Duration PATIENCE = Duration.ofMinutes(20);

  @Spec CommandSpec spec;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "NAME",
      showDefaultValue = Visibility.NEVER,
      description = "Run only the rows whose names start so, and keep the others' results.")
  List<String> only = List.of("");

  @Option(names = "--list", description = "Print the rows, and run none.")
  boolean list;

  @Option(
      names = "--redraw",
      description = "Draw the page from the stored results, and run no row.")
  boolean redraw;

  @Option(names = "--docs", paramLabel = "DIR", description = "Where performance.md is.")
  Path docs = Path.of("docs");

  @Option(
      names = "--warehouse",
      paramLabel = "DIR",
      showDefaultValue = Visibility.NEVER,
      description = "Keep the dimensions here, and reuse them.")
  @Nullable Path warehouse;

  @Parameters(
      paramLabel = "OPTION VALUE",
      arity = "0..*",
      showDefaultValue = Visibility.NEVER,
      description = "After --, options of bench that replace each row's own, for a trial.")
  List<String> overrides = List.of();

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<MatrixRow> rows = rows();
    if (list) {
      rows.forEach(row -> out().printf("%-18s %s%n", row.name(), String.join(" ", row.words())));
      out().flush();
      return ExitCode.OK;
    }
    PerformancePage page = new PerformancePage(docs);
    if (redraw) {
      page.draw();
      return ExitCode.OK;
    }
    List<String> failed = new ArrayList<>();
    Path scratch = Files.createTempDirectory("weft-matrix-");
    try {
      for (MatrixRow row : rows) {
        if (!BenchCommand.isInstalled(row.workload())) {
          err().printf("Skipped %s: its server is not installed.%n", row.name());
        } else if (rows.size() == 1) {
          runHere(row, page);
        } else if (!runApart(row, Objects.requireNonNullElse(warehouse, scratch))) {
          page.put(row.name(), List.of());
          failed.add(row.name());
          err().printf("Row %s failed.%n", row.name());
        }
      }
    } finally {
      FileUtils.deleteDirectory(scratch.toFile());
    }
    if (!failed.isEmpty()) {
      throw new IllegalStateException(
          "Cannot measure %s. The output above has the cause; run each again with --only."
              .formatted(String.join(", ", failed)));
    }
    return ExitCode.OK;
  }

  private List<MatrixRow> rows() {
    for (String start : only) {
      if (Matrix.ROWS.stream().noneMatch(row -> row.name().startsWith(start))) {
        throw new IllegalArgumentException(
            "Cannot run row %s. See the names with --list.".formatted(start));
      }
    }
    if (overrides.size() % 2 != 0) {
      throw new IllegalArgumentException(
          "Cannot use %s. Give each option and its value as two words."
              .formatted(String.join(" ", overrides)));
    }
    List<MatrixRow> rows =
        Matrix.ROWS.stream()
            .filter(row -> only.stream().anyMatch(row.name()::startsWith))
            .map(row -> row.with(String.join(" ", overrides)))
            .toList();
    // A bad option must not cost a row its stored scores.
    rows.forEach(RowRun::configure);
    return rows;
  }

  private void runHere(MatrixRow row, PerformancePage page) throws IOException {
    long began = System.nanoTime();
    List<Score> scores = List.of();
    try {
      scores = new RowRun(warehouse, out(), err()).scores(row);
    } finally {
      page.put(row.name(), scores);
    }
    for (Score score : scores) {
      out()
          .printf(
              "= %s: %s, %s, %s: %s; target %s: %s%n",
              row.name(),
              score.label(),
              score.figure(),
              score.ofGrowth() ? "growth" : "against " + score.peer(),
              Score.times(score.ratio()),
              Score.times(score.target()),
              score.met() ? "met" : "MISSED");
    }
    out().flush();
    err()
        .printf(
            "Row %s took %d s.%n",
            row.name(), Duration.ofNanos(System.nanoTime() - began).toSeconds());
  }

  /** In a JVM of its own, a row inherits no other's compiled code and fails alone. */
  private boolean runApart(MatrixRow row, Path tables) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Weft.class.getName()));
    command.addAll(List.of("bench", "matrix", "--only", row.name(), "--docs", docs.toString()));
    command.addAll(List.of("--warehouse", tables.toString(), "--"));
    command.addAll(overrides);
    Process process = new ProcessBuilder(command).inheritIO().start();
    Thread stop = ShutdownHookUtil.addShutdownHook(process::destroy, row.name(), LOG);
    try {
      return process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS) && process.exitValue() == 0;
    } finally {
      // Asked to end, it stops its servers first.
      process.destroy();
      if (!process.waitFor(1, TimeUnit.MINUTES)) {
        process.destroyForcibly();
      }
      ShutdownHookUtil.removeShutdownHook(stop, row.name(), LOG);
    }
  }

  private PrintWriter out() {
    return spec.commandLine().getOut();
  }

  private PrintWriter err() {
    return spec.commandLine().getErr();
  }
}
