package io.weft.bench;

import io.weft.cli.EmbeddedFlink;
import io.weft.cli.Job;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.apache.flink.util.FileUtils;

/** The method: in each round every contender runs once, with its plan and its answer checked. */
record Rounds(EmbeddedFlink flink, Settings settings, PrintWriter progress) {
  List<Result> run(Workload workload) throws IOException {
    return run(workload, all -> all);
  }

  /** After the warm-up, only the {@code shortlist} of the contenders goes on. */
  List<Result> run(Workload workload, UnaryOperator<List<Result>> shortlist) throws IOException {
    progress.println(workload.title());
    long began = System.nanoTime();
    try (Arena arena = new Arena(flink, settings, false)) {
      workload.prepare(arena);
    }
    progress.printf(Locale.ROOT, "  prepared in %.1f s%n", (System.nanoTime() - began) / 1e9);
    List<Result> results =
        workload.contenders().stream().filter(settings::chose).map(Result::new).toList();
    for (int round = 0; round < settings.warmups + settings.runs; round++) {
      boolean warmup = round < settings.warmups;
      if (round > 0 && round == settings.warmups) {
        results = shortlist.apply(results);
      }
      for (Result result : results) {
        Sample sample = run(result.contender(), warmup);
        (warmup ? result.warmups() : result.runs()).add(sample);
        progress.printf(
            Locale.ROOT,
            "  %-8s %-22s %7.2f s, CPU %7.2f s%n",
            warmup ? "warm-up" : "run " + result.runs().size(),
            result.contender().name(),
            sample.wallSeconds(),
            sample.cpuSeconds());
      }
    }
    return results;
  }

  Sample run(Contender contender, boolean warmup) throws IOException {
    Arena arena = new Arena(flink, settings, warmup);
    try (arena) {
      Trial trial = contender.setup().apply(arena);
      trial.program().check(contender.name(), arena.session());
      Job.Cost cost;
      double allocated;
      Footprint footprint = new Footprint(arena.directory(), warmup);
      try (footprint) {
        double serverCpu = arena.serverCpuSeconds();
        double before = Allocation.bytes();
        long began = System.nanoTime();
        cost = trial.course().apply(trial.program().start(arena.session()));
        allocated = Allocation.bytes();
        arena.note(Figure.ALLOCATED, allocated - before);
        arena.note(Figure.PLANNING, (double) (cost.startNanos() - began));
        arena.note(Figure.SERVER_CPU, arena.serverCpuSeconds() - serverCpu);
      }
      Tally output = trial.output().get();
      if (!output.checksum().equals(trial.expected().get())) {
        throw new IllegalStateException(
            "Cannot accept the answer of %s: %s, where the right one has %s."
                .formatted(contender.name(), output.checksum(), trial.expected().get()));
      }
      arena.note(Figure.ALLOCATED_LATER, allocated - output.allocatedBefore());
      return new Sample(cost, footprint.peak(), output, arena.readings());
    } finally {
      FileUtils.deleteDirectory(arena.directory().toFile());
    }
  }
}
