package io.weft.bench;

import io.weft.cli.EmbeddedFlink;
import io.weft.cli.Subcommand;
import io.weft.servers.MariaDb;
import java.io.PrintWriter;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

/** {@code bin/weft bench}. A wrong answer or plan fails it; a missed target does not. */
@Command(
    name = "bench",
    description = "Compare Weft with its peers on the same work.",
    subcommands = MatrixCommand.class)
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class BenchCommand implements Subcommand {
  /** A workload, and where its defaults differ from those of {@link Settings}. */
  private record Kind(Function<Settings, Workload> workload, Consumer<Settings> defaults) {}

  record Run(Workload workload, Settings settings) {}

  /** The first wants a JVM of its own with a small heap, and both take minutes for one run. */
  private static final List<String> ON_REQUEST = List.of("large", "lineitem");

  private static final Map<String, Kind> WORKLOADS = new LinkedHashMap<>();

  static {
    WORKLOADS.put("lookup", new Kind(PrimaryKeyLookup::new, sized(2_000_000, 5)));
    WORKLOADS.put("spill", new Kind(SpillLookup::new, sized(800_000, 3)));
    WORKLOADS.put("non-key", new Kind(NonKeyLookup::new, sized(1_200_000, 5)));
    WORKLOADS.put("slots", new Kind(SlotsLookup::new, sized(2_000_000, 1)));
    WORKLOADS.put("refresh", new Kind(RefreshWorkload::new, sized(800_000, 1)));
    WORKLOADS.put("early", new Kind(EarlyFacts::new, WaitingWorkload.defaults(5000)));
    WORKLOADS.put("misses", new Kind(PermanentMisses::new, WaitingWorkload.defaults(1000)));
    WORKLOADS.put("retractions", new Kind(RetractionsWorkload::new, sized(200_000, 1)));
    WORKLOADS.put("large", new Kind(LargeLookup::new, LargeLookup::defaults));
    WORKLOADS.put("nexmark-q13", new Kind(EnrichmentWorkload::q13, sized(10_000_000, 1)));
    WORKLOADS.put("nexmark-csv", new Kind(EnrichmentWorkload::q13FromCsv, sized(10_000_000, 1)));
    WORKLOADS.put("nexmark-q20", new Kind(EnrichmentWorkload::q20, sized(5_000_000, 1)));
    WORKLOADS.put("tpch-star", new Kind(EnrichmentWorkload::tpch, sized(1_500_000, 1)));
    WORKLOADS.put("scattered", wide(Arrival.SCATTERED));
    WORKLOADS.put("bursty", wide(Arrival.BURSTY));
    WORKLOADS.put("sums", new Kind(SummedStreams::new, sized(2_000_000, 1)));
    WORKLOADS.put("hand-over", new Kind(HandOverWorkload::new, HandOverWorkload::defaults));
    WORKLOADS.put("ten-streams", new Kind(TenStreams::new, sized(50_000, 1)));
    WORKLOADS.put("lineitem", new Kind(LineitemWorkload::new, LineitemWorkload::defaults));
    WORKLOADS.put("pg-lookup", new Kind(PostgresLookup::uncached, sized(1_000_000, 1)));
    WORKLOADS.put("pg-latency", new Kind(PostgresLookup::distant, sized(1_000_000, 1)));
    WORKLOADS.put("pg-full", new Kind(PostgresLookup::full, sized(1_000_000, 5)));
    WORKLOADS.put("mariadb", new Kind(MariaDbLookup::new, sized(200_000, 25)));
    WORKLOADS.put("pg-scattered", postgresWide(Arrival.SCATTERED));
    WORKLOADS.put("pg-bursty", postgresWide(Arrival.BURSTY));
    WORKLOADS.put("partsupp", new Kind(PartsuppWorkload::new, sized(800_000, 1)));
    WORKLOADS.put("clickhouse", new Kind(ClickHouseWorkload::new, sized(3_000_000, 1)));
    WORKLOADS.put("changelog", new Kind(ChangelogWorkload::new, sized(1_000_000, 1)));
    WORKLOADS.put("pg-changes", new Kind(PostgresBacklog::new, sized(50_000, 1)));
    WORKLOADS.put("pg-delay", new Kind(PostgresDelay::new, sized(10_000, 1)));
    WORKLOADS.put("pg-follow", new Kind(PostgresFollow::new, sized(100_000, 1)));
  }

  @Spec CommandSpec spec;

  @Parameters(
      paramLabel = "WORKLOAD",
      showDefaultValue = Visibility.ALWAYS,
      description =
          "The workloads to run. Two more are large and lineitem. Some have smaller defaults than those below.")
  List<String> names =
      WORKLOADS.keySet().stream()
          .filter(name -> !ON_REQUEST.contains(name))
          .filter(BenchCommand::isInstalled)
          .toList();

  @Mixin Settings settings;

  /** Whether the machine has the server that a workload needs. */
  static boolean isInstalled(String workload) {
    return switch (workload) {
      case "clickhouse" -> ClickHouseClient.isInstalled();
      case "mariadb" -> MariaDb.isInstalled();
      default -> true;
    };
  }

  /** What the parsed arguments ask for. */
  List<Run> runs() {
    requireKnown("workload", names, WORKLOADS.keySet());
    List<Run> runs =
        WORKLOADS.entrySet().stream()
            .filter(entry -> names.contains(entry.getKey()))
            .map(entry -> configure(entry.getKey(), entry.getValue()))
            .toList();
    requireKnown(
        "contender",
        settings.contenders,
        runs.stream()
            .flatMap(run -> run.workload().contenders().stream())
            .map(Contender::name)
            .distinct()
            .toList());

    return runs;
  }

  @Override
  public Integer call() throws Exception {
    List<Run> runs = runs();
    PrintWriter out = spec.commandLine().getOut();
    Report report = new Report(out);
    report.conditions(settings);
    for (Run run : runs) {
      try (EmbeddedFlink flink = new EmbeddedFlink();
          Workload workload = run.workload()) {
        Rounds rounds = new Rounds(flink, run.settings(), spec.commandLine().getErr());
        report.results(workload, run.settings(), rounds.run(workload));
      }
    }
    return ExitCode.OK;
  }

  /** Lays the options that the user gave over the workload's own defaults. */
  private Run configure(String name, Kind kind) {
    Settings own = new Settings();
    kind.defaults().accept(own);
    ParseResult given = spec.commandLine().getParseResult();
    for (OptionSpec option : CommandSpec.forAnnotatedObject(own).options()) {
      if (given.hasMatchedOption(option.longestName())) {
        option.setValue(given.matchedOption(option.longestName()).getValue());
      }
    }
    own.validate();
    Workload workload = kind.workload().apply(own);
    own.requireVariants(name, workload.apis(), workload.hasCacheModes());
    return new Run(workload, own);
  }

  private static Consumer<Settings> sized(int rows, int probesPerRow) {
    return settings -> {
      settings.rows = rows;
      settings.probesPerRow = probesPerRow;
    };
  }

  private static Kind wide(Arrival arrival) {
    return new Kind(settings -> new WideWorkload(settings, arrival), settings -> {});
  }

  private static Kind postgresWide(Arrival arrival) {
    return new Kind(settings -> new PostgresWide(settings, arrival), sized(500_000, 1));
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
