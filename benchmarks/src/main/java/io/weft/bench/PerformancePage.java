package io.weft.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.MappingIterator;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.dataformat.csv.CsvMapper;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.dataformat.csv.CsvSchema;

/** The stored scores of the matrix, and the chart and the tables that are made from them. */
final class PerformancePage {
  static final String BEGIN = "<!-- matrix: begin -->";
  static final String END = "<!-- matrix: end -->";

  private static final String CHART = "performance.svg";
  private static final CsvMapper CSV = new CsvMapper();
  private static final CsvSchema SCHEMA = CSV.schemaFor(Score.class).withHeader();

  private final Path page;
  private final Path stored;

  /** Throws at once if the directory has no page to write to. */
  PerformancePage(Path directory) throws IOException {
    page = directory.resolve("performance.md");
    stored = directory.resolve("performance.csv");
    text();
  }

  List<Score> scores() throws IOException {
    if (!Files.exists(stored)) {
      return List.of();
    }
    try (MappingIterator<Score> lines =
        CSV.readerFor(Score.class).with(SCHEMA).readValues(stored.toFile())) {
      return lines.readAll();
    }
  }

  /** Replaces a row's scores, drops those of rows that the matrix no longer has, and redraws. */
  void put(String row, List<Score> fresh) throws IOException {
    List<Score> old = scores();
    List<Score> all =
        Matrix.ROWS.stream()
            .map(MatrixRow::name)
            .flatMap(name ->
                name.equals(row) ? fresh.stream() : old.stream().filter(s -> s.row().equals(name)))
            .toList();
    CSV.writer(SCHEMA).writeValue(stored.toFile(), all);
    draw();
  }

  void draw() throws IOException {
    List<Score> scores = scores();
    List<Score> duels = scores.stream().filter(score -> !score.ofGrowth()).toList();
    Files.writeString(page.resolveSibling(CHART), new RatioChart(duels).svg());
    String text = text();
    Files.writeString(
        page,
        text.substring(0, text.indexOf(BEGIN) + BEGIN.length())
            + "\n\n"
            + summary(scores, duels)
            + ratios(duels)
            + growth(scores.stream().filter(Score::ofGrowth).toList())
            + text.substring(text.indexOf(END)));
  }

  private String text() throws IOException {
    String text = Files.exists(page) ? Files.readString(page) : "";
    if (!text.contains(BEGIN) || text.indexOf(END) < text.indexOf(BEGIN)) {
      throw new IllegalArgumentException(
          "Cannot write the results to %s. Give --docs a directory whose performance.md has the lines %s and %s."
              .formatted(page, BEGIN, END));
    }
    return text;
  }

  private static String summary(List<Score> scores, List<Score> duels) {
    List<String> hardware = scores.stream().map(Score::hardware).distinct().toList();
    List<String> absent =
        Matrix.ROWS.stream()
            .map(MatrixRow::name)
            .filter(name -> scores.stream().noneMatch(score -> score.row().equals(name)))
            .toList();
    return "![Weft's ratio to the peer's best setting, for each line of the table below](%s)\n\n"
            .formatted(CHART)
        + "%d of %d lines meet their target."
            .formatted(duels.stream().filter(Score::met).count(), duels.size())
        + (hardware.isEmpty() ? "" : " Measured on " + String.join("; and on ", hardware) + ".")
        + (absent.isEmpty() ? "" : " Not measured: `" + String.join("`, `", absent) + "`.")
        + "\n\n";
  }

  /** The furthest from its target comes first. */
  private static String ratios(List<Score> duels) {
    return table(
        """
        | Row | Case | Figure | Weft | Peer | Peer's figure | Ratio | Spread | Target | Command |
        |---|---|---|---:|---|---:|---:|---:|---|---|
        """,
        duels.stream()
            .sorted(Comparator.comparingDouble(score -> score.ratio() / score.target()))
            .map(s ->
                line(
                    s,
                    s.ours(),
                    "`" + s.peer() + "`",
                    s.theirs(),
                    "**" + Score.times(s.ratio()) + "**"))
            .toList());
  }

  private static String growth(List<Score> scores) {
    return table(
        """
        | Row | Case | Figure | At a tenth of the rows | At full size | Growth | Spread | At most | Command |
        |---|---|---|---:|---:|---:|---:|---|---|
        """,
        scores.stream().map(s -> line(s, s.theirs(), s.ours(), Score.times(s.ratio()))).toList());
  }

  private static String table(String head, List<String> lines) {
    return lines.isEmpty() ? "" : head + String.join("", lines) + "\n";
  }

  private static String line(Score score, String... figures) {
    String verdict = Double.isNaN(score.ratio()) ? "lost in noise" : score.met() ? "met" : "missed";
    return "| `%s` | %s | %s | %s | %s | %s: %s | `%s` |\n"
        .formatted(
            score.row(),
            score.label(),
            score.figure(),
            String.join(" | ", figures),
            score.spread(),
            Score.times(score.target()),
            verdict,
            score.command());
  }
}
