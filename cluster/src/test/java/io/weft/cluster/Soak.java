package io.weft.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;

/**
 * Keeps a rig's streams and dimensions changing, checks each round's results, and samples its
 * TaskManagers.
 */
final class Soak {
  private static final Duration ROUND = Duration.ofSeconds(10);
  private static final int ROUNDS_PER_SAMPLE = 4;
  private static final int ROUNDS_PER_OVERWRITE = 5;

  private record Series(Gauge gauge, int taskManager, List<Long> samples) {
    @Override
    public String toString() {
      return "%-18s on %d: %s, may grow by %d"
          .formatted(gauge, taskManager, Gauge.medians(samples), gauge.tolerance);
    }
  }

  private final Rig rig;
  private final List<Series> series = new ArrayList<>();

  Soak(Rig rig) {
    this.rig = rig;
    for (Gauge gauge : Gauge.values()) {
      for (int taskManager = 0; taskManager < FlinkCluster.TASK_MANAGERS; taskManager++) {
        series.add(new Series(gauge, taskManager, new ArrayList<>()));
      }
    }
  }

  void run(Duration length) throws Exception {
    long end = System.nanoTime() + length.toNanos();
    List<List<String>> failuresAtStart = failures();
    int round = 0;
    while (System.nanoTime() < end || round < Gauge.PARTS * ROUNDS_PER_SAMPLE) {
      long next = System.nanoTime() + ROUND.toNanos();
      round++;
      for (Pipeline pipeline : rig.pipelines()) {
        if (round % ROUNDS_PER_OVERWRITE == 0) {
          pipeline.customers.overwrite(() -> {});
        }
        pipeline.trade(1_000);
        pipeline.churn(1_000);
      }
      for (Pipeline pipeline : rig.pipelines()) {
        pipeline.settle();
      }
      if (round % ROUNDS_PER_SAMPLE == 0) {
        sample(round);
      }
      TimeUnit.NANOSECONDS.sleep(next - System.nanoTime());
    }
    System.out.printf("%d rounds. Medians of each sixth:%n", round);
    series.forEach(System.out::println);
    // A restart would free what had leaked.
    assertThat(failures()).isEqualTo(failuresAtStart);
    assertThat(series).allMatch(each -> each.gauge.isFlat(each.samples));
  }

  private List<List<String>> failures() {
    return rig.pipelines().stream().map(pipeline -> pipeline.job().failures()).toList();
  }

  private void sample(int round) throws IOException {
    StringJoiner line = new StringJoiner(" ", "Round " + round + ": ", "");
    for (Series each : series) {
      long value = each.gauge.read(rig, each.taskManager);
      each.samples.add(value);
      line.add(each.taskManager == 0 ? each.gauge + " " + value : Long.toString(value));
    }
    System.out.println(line);
  }
}
