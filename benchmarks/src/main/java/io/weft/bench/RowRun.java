package io.weft.bench;

import io.weft.cli.EmbeddedFlink;
import java.io.IOException;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** Runs a row of the matrix in this JVM, prints its full report, and takes its scores. */
record RowRun(@Nullable Path warehouse, PrintWriter out, PrintWriter progress) {
  private static final int GROWTH = 10;
  private static final List<Figure> GROWING = List.of(Figure.WALL, Figure.HEAP, Figure.NATIVE);

  /** With the command that repeats it. */
  private record Outcome(Workload workload, List<Result> results, String command) {}

  List<Score> scores(MatrixRow row) throws IOException {
    Outcome tenth = row.grows() ? run(tenth(row)) : null;
    Outcome outcome = run(row);
    List<Score> scores = new ArrayList<>();
    for (MatrixRow.Line line : row.lines()) {
      Figure figure = Report.figure(outcome.workload, line.figure());
      Duel duel =
          Duel.of(figure, line::isOurs, line.peer(), outcome.results)
              .orElseThrow(() ->
                  new IllegalStateException(
                      "Cannot compare %s with %s: one was not measured."
                          .formatted(line.figure(), line.peer())));
      scores.add(
          score(
              row,
              outcome,
              figure,
              duel,
              duel.rival().contender().name(),
              duel.ratio(),
              line.target()));
    }
    if (tenth != null) {
      Result large = weft(outcome);
      Result small = weft(tenth);
      for (Figure figure : GROWING) {
        Duel duel =
            new Duel(
                large, small, figure.of(large, outcome.results), figure.of(small, tenth.results));
        scores.add(score(row, outcome, figure, duel, "", 1 / duel.ratio(), GROWTH));
      }
    }
    return scores;
  }

  private static MatrixRow tenth(MatrixRow row) {
    int rows = configure(row).settings().rows / GROWTH;
    return new MatrixRow(row.name(), row.title(), row.arguments(), false, List.of())
        .with("--rows " + rows);
  }

  private static Result weft(Outcome outcome) {
    return Duel.best(Figure.WALL, r -> r.isOn(Contender.WEFT), outcome.results).orElseThrow();
  }

  private static Score score(
      MatrixRow row,
      Outcome outcome,
      Figure figure,
      Duel duel,
      String peer,
      double ratio,
      double target) {
    return new Score(
        row.name(),
        row.title(),
        figure.name(),
        duel.weft().contender().name(),
        figure.text(duel.ours()),
        peer,
        figure.text(duel.theirs()),
        Double.isNaN(ratio) ? ratio : new BigDecimal(ratio).round(new MathContext(4)).doubleValue(),
        target,
        Stream.of(duel.weft(), duel.rival())
            .map(result -> Figure.SPREAD.text(Figure.SPREAD.of(result, outcome.results)))
            .collect(Collectors.joining(" / ")),
        outcome.command,
        Report.hardware());
  }

  /** The row as {@code bin/weft bench} takes it. */
  static BenchCommand.Run configure(MatrixRow row) {
    BenchCommand command = new BenchCommand();
    new CommandLine(command)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .parseArgs(row.words().toArray(String[]::new));
    return command.runs().get(0);
  }

  private Outcome run(MatrixRow row) throws IOException {
    BenchCommand.Run run = configure(row);
    Settings settings = run.settings();
    settings.warehouse = warehouse;
    settings.contenders =
        run.workload().contenders().stream()
            .filter(contender -> settings.chose(contender) && row.needs(contender))
            .map(Contender::name)
            .toList();
    try (EmbeddedFlink flink = new EmbeddedFlink();
        Workload workload = run.workload()) {
      List<Result> results =
          new Rounds(flink, settings, progress).run(workload, all -> row.shortlist(workload, all));
      new Report(out).results(workload, settings, results);
      String timed =
          results.stream().map(r -> r.contender().name()).collect(Collectors.joining(","));
      List<String> words = row.with("--contenders " + timed).words();
      return new Outcome(workload, results, "bin/weft bench " + String.join(" ", words));
    }
  }
}
