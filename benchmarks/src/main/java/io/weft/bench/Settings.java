package io.weft.bench;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;

/** The parameters of a run. Every contender gets the same. */
final class Settings {
  @Option(
      names = "--contenders",
      split = ",",
      paramLabel = "NAME",
      showDefaultValue = Visibility.NEVER,
      description = "Run only these. The default is all.")
  List<String> contenders = List.of();

  @Option(
      names = "--rows",
      description = "Rows of the dimension; updates in each stream of a wide table.")
  int rows = 2_000_000;

  @Option(names = "--keys", description = "Key type: ${COMPLETION-CANDIDATES}.")
  KeyType keys = KeyType.RANDOM;

  @Option(names = "--columns", description = "Value columns of the dimension, or of each stream.")
  int columns = 3;

  @Option(names = "--select", description = "How many of those columns a lookup reads.")
  int select = 3;

  @Option(names = "--probes", description = "Distribution of probes: ${COMPLETION-CANDIDATES}.")
  Probes.Distribution probes = Probes.Distribution.UNIFORM;

  @Option(names = "--probes-per-row", description = "Probes for each join key of the dimension.")
  int probesPerRow = 5;

  @Option(
      names = "--max-probes",
      showDefaultValue = Visibility.NEVER,
      description = "No more probes than this.")
  int maxProbes = Integer.MAX_VALUE;

  @Option(
      names = "--window",
      paramLabel = "MILLIS",
      description = "How long a change or a steady rate is watched, and paced commits last.")
  int window = 3000;

  @Option(
      names = "--delay",
      paramLabel = "MILLIS",
      description = "How early an early fact is, and how long a permanent miss waits.")
  int delay = 5000;

  @Option(
      names = "--warehouse",
      paramLabel = "DIR",
      showDefaultValue = Visibility.NEVER,
      description = "Keep unchanging dimensions here, and reuse them.")
  @Nullable Path warehouse;

  @Option(names = "--commits", description = "Commits that a changelog follows after its snapshot.")
  int commits = 10;

  @Option(
      names = "--changed",
      paramLabel = "PERCENT",
      description = "Updates in each of them, for 100 rows.")
  int changed = 20;

  @Option(names = "--misses", paramLabel = "PERCENT", description = "Probes that match no row.")
  int misses = 0;

  @Option(
      names = "--api",
      split = ",",
      paramLabel = "API",
      description = "Weft's interfaces, a contender for each: ${COMPLETION-CANDIDATES}.")
  List<Api> apis = List.of(Api.SQL);

  @Option(
      names = "--cache",
      split = ",",
      paramLabel = "MODE",
      showDefaultValue = Visibility.NEVER,
      description = "Weft's lookup caches, a contender for each: ${COMPLETION-CANDIDATES}.")
  List<Variant.Cache> caches = List.of();

  @Option(names = "--seed", description = "Seed of keys, values and their order.")
  long seed = 1;

  @Option(names = "--parallelism", description = "Parallelism of every job, and its buckets.")
  int parallelism = 1;

  @Option(names = "--object-reuse", arity = "1", description = "Flink's pipeline.object-reuse.")
  boolean objectReuse = true;

  @Option(names = "--warmups", description = "Untimed rounds, which also measure the heap.")
  int warmups = 1;

  @Option(names = "--runs", description = "Timed rounds. A result needs at least three.")
  int runs = 3;

  @Option(
      names = "-D",
      paramLabel = "KEY=VALUE",
      showDefaultValue = Visibility.NEVER,
      description = "A Flink setting for every contender.")
  Map<String, String> overrides = new LinkedHashMap<>();

  @Option(
      names = "--server",
      paramLabel = "KEY=VALUE",
      showDefaultValue = Visibility.NEVER,
      description = "A PostgreSQL setting for every contender.")
  Map<String, String> server = new LinkedHashMap<>();

  void validate() {
    require("--rows", rows, 4, 1 << 30);
    require("--columns", columns, 1, 1000);
    require("--select", select, 1, 1000);
    require("--probes-per-row", probesPerRow, 1, Integer.MAX_VALUE / rows);
    require("--max-probes", maxProbes, 1, Integer.MAX_VALUE);
    require("--window", window, 30, 600_000);
    require("--delay", delay, 100, 20_000);
    require("--commits", commits, 1, 10_000);
    require("--changed", changed, 1, 100);
    require("--misses", misses, 0, 100);
    require("--parallelism", parallelism, 1, 128);
    require("--warmups", warmups, 0, 1000);
    require("--runs", runs, 1, 1000);
  }

  /** Refuses an interface or a cache mode that the workload would ignore. */
  void requireVariants(String workload, Set<Api> known, boolean cached) {
    for (Api api : apis) {
      if (!known.contains(api)) {
        throw new IllegalArgumentException(
            "Cannot run %s with --api %s. Choose from %s."
                .formatted(workload, api, new TreeSet<>(known)));
      }
    }
    if (!cached && !caches.isEmpty()) {
      throw new IllegalArgumentException(
          "Cannot run %s with --cache. Leave the option out.".formatted(workload));
    }
  }

  /** Whether {@code --contenders} has it. The name {@code floor} stands for every floor. */
  boolean chose(Contender contender) {
    return contenders.isEmpty()
        || contenders.contains(contender.name())
        || (contender.side().equals(Contender.FLOOR) && contenders.contains(Contender.FLOOR));
  }

  void requireOneSubtask(String workload) {
    if (parallelism != 1) {
      throw new IllegalArgumentException(
          "Cannot run %s with --parallelism %d. It times one subtask: leave the option out."
              .formatted(workload, parallelism));
    }
  }

  private static void require(String option, int value, int least, int most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          "Cannot use %s %d. Give a value from %d to %d.".formatted(option, value, least, most));
    }
  }

  /** Flink's settings for every job. */
  Map<String, String> flink() {
    Map<String, String> flink = new LinkedHashMap<>();
    flink.put("parallelism.default", String.valueOf(parallelism));
    flink.put("pipeline.object-reuse", String.valueOf(objectReuse));
    flink.put("execution.checkpointing.interval", "2 s");
    flink.put("taskmanager.memory.managed.size", "1 gb");
    flink.putAll(overrides);
    return flink;
  }
}
