package io.weft.bench;

import io.weft.cli.EmbeddedFlink;
import io.weft.cli.Subcommand;
import java.io.PrintWriter;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code bin/weft bench}. A wrong answer or plan fails it; a missed target does not. */
@Command(name = "bench", description = "Compare Weft with its peers on the same work.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class BenchCommand implements Subcommand {
  private static final Map<String, Function<Settings, Workload>> WORKLOADS = new LinkedHashMap<>();

  static {
    WORKLOADS.put("lookup", LookupWorkload::new);
    WORKLOADS.put("scattered", settings -> new WideWorkload(settings, Arrival.SCATTERED));
    WORKLOADS.put("bursty", settings -> new WideWorkload(settings, Arrival.BURSTY));
  }

  @Spec CommandSpec spec;

  @Parameters(
      paramLabel = "WORKLOAD",
      showDefaultValue = Visibility.ALWAYS,
      description = "The workloads to run.")
  List<String> names = List.copyOf(WORKLOADS.keySet());

  @Mixin Settings settings;

  @Override
  public Integer call() throws Exception {
    settings.validate();
    requireKnown("workload", names, WORKLOADS.keySet());
    List<Workload> workloads =
        WORKLOADS.entrySet().stream()
            .filter(entry -> names.contains(entry.getKey()))
            .map(entry -> entry.getValue().apply(settings))
            .toList();
    requireKnown(
        "contender",
        settings.contenders,
        workloads.stream()
            .flatMap(workload -> workload.contenders().stream())
            .map(Contender::name)
            .distinct()
            .toList());

    PrintWriter out = spec.commandLine().getOut();
    Report report = new Report(out);
    report.conditions(settings);
    for (Workload workload : workloads) {
      try (EmbeddedFlink flink = new EmbeddedFlink()) {
        Rounds rounds = new Rounds(flink, settings, spec.commandLine().getErr());
        report.results(workload, rounds.run(workload));
      }
    }
    return ExitCode.OK;
  }

  private static void requireKnown(String kind, List<String> given, Collection<String> known) {
    for (String name : given) {
      if (!known.contains(name)) {
        throw new IllegalArgumentException(
            "Cannot run %s %s. Choose from %s.".formatted(kind, name, String.join(", ", known)));
      }
    }
  }
}
