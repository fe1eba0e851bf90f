package io.weft.bench;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.runtime.util.Hardware;

/** Prints results as Markdown, which also reads well in a terminal. */
record Report(PrintWriter out) {
  private static final int ENOUGH_RUNS = 3;
  private static final int ENOUGH_CHECKPOINTS = 5;

  void conditions(Settings settings) {
    Runtime runtime = Runtime.getRuntime();
    out.printf(
        "Flink %s, Java %s, %s %s, %d cores, heap %s, seed %d.%n",
        EnvironmentInformation.getVersion(),
        System.getProperty("java.version"),
        System.getProperty("os.name"),
        System.getProperty("os.arch"),
        runtime.availableProcessors(),
        Figure.bytes((double) runtime.maxMemory()),
        settings.seed);
    settings.flink().forEach((key, value) -> out.printf("- %s = %s%n", key, value));
    out.flush();
  }

  private static List<Figure> figures(Workload workload) {
    List<Figure> figures =
        new ArrayList<>(
            List.of(Figure.WALL, Figure.SPREAD, Figure.CPU, Figure.FIRST_RESULT, Figure.START_UP));
    figures.addAll(workload.figures());
    figures.addAll(
        List.of(Figure.HEAP, Figure.NATIVE, Figure.DISK, Figure.CHECKPOINT, Figure.CHECKPOINTS));
    return figures;
  }

  /** The column of this name. */
  static Figure figure(Workload workload, String name) {
    return figures(workload).stream()
        .filter(figure -> figure.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("Cannot find the figure " + name + "."));
  }

  static String hardware() {
    return "%d cores of %s with %d GB, %s, Java %s and Flink %s"
        .formatted(
            Runtime.getRuntime().availableProcessors(),
            processor(),
            Math.round((double) Hardware.getSizeOfPhysicalMemory() / (1 << 30)),
            System.getProperty("os.name"),
            System.getProperty("java.version"),
            EnvironmentInformation.getVersion());
  }

  private static String processor() {
    String architecture = System.getProperty("os.arch");
    try {
      return Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
          .filter(line -> line.startsWith("model name"))
          .map(line -> line.substring(line.indexOf(':') + 1).strip())
          .findFirst()
          .orElse(architecture);
    } catch (IOException notLinux) {
      return architecture;
    }
  }

  void results(Workload workload, Settings settings, List<Result> results) {
    List<Figure> figures = figures(workload);

    List<List<String>> table = new ArrayList<>();
    table.add(row("contender", figures.stream().map(Figure::name)));
    for (Result result : results) {
      table.add(
          row(result.contender().name(), figures.stream().map(f -> f.text(f.of(result, results)))));
    }
    out.printf("%n## %s%n%n", workload.title());
    out.printf(
        "Medians of %d timed rounds, after %d of warm-up.%n", settings.runs, settings.warmups);
    if (results.size() > 1 && (settings.runs < ENOUGH_RUNS || settings.warmups == 0)) {
      out.println("That is a trial: a comparison needs a warm-up and three timed rounds.");
    }
    out.println();
    print(table);
    out.println();
    workload.targets().forEach(target -> out.println("- " + target.verdict(results)));
    out.println("- Every run had the expected plan and checksum.");
    String brief =
        results.stream()
            .filter(result -> !result.isOn(Contender.FLOOR))
            .filter(result -> Figure.CHECKPOINTS.of(result, results) < ENOUGH_CHECKPOINTS)
            .map(result -> result.contender().name())
            .collect(Collectors.joining(", "));
    if (!brief.isEmpty()) {
      out.printf("- Ended before its fifth checkpoint: %s.%n", brief);
    }
    out.flush();
  }

  private static List<String> row(String first, Stream<String> rest) {
    return Stream.concat(Stream.of(first), rest).toList();
  }

  private void print(List<List<String>> table) {
    int[] widths =
        IntStream.range(0, table.get(0).size())
            .map(i -> table.stream().mapToInt(row -> row.get(i).length()).max().orElseThrow())
            .toArray();
    table.add(
        1,
        IntStream.range(0, widths.length)
            .mapToObj(i -> "-".repeat(widths[i] - 1) + (i == 0 ? "-" : ":"))
            .toList());
    for (List<String> row : table) {
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(widths[i] - row.get(i).length());
        out.print("| " + (i == 0 ? row.get(i) + padding : padding + row.get(i)) + " ");
      }
      out.println("|");
    }
  }
}
