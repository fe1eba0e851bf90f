package io.weft.bench;

import io.weft.cli.Job;
import java.util.Map;

/**
 * What one run measured.
 *
 * @param readings what its workload noted, by the name of the figure
 */
record Sample(Job.Cost cost, Footprint.Peak peak, Tally output, Map<String, Double> readings) {
  private static final double NANOS = 1e9;

  double wallSeconds() {
    return cost.wall().toNanos() / NANOS;
  }

  /** Of this process and the store's server together. */
  double cpuSeconds() {
    return cost.cpu().toNanos() / NANOS + serverCpuSeconds();
  }

  double serverCpuSeconds() {
    return readings.getOrDefault(Figure.SERVER_CPU.name(), 0.0);
  }

  /** From the start to the first row, for a job that writes straight to its tally. */
  double loadSeconds() {
    return (output.firstNanos() - cost.startNanos()) / NANOS;
  }

  /** From the start to the first row, or to the end for a job that writes to a store. */
  double firstResultSeconds() {
    double load = loadSeconds();
    return readings.getOrDefault(
        Figure.FIRST_RESULT.name(), load >= 0 ? Math.min(load, wallSeconds()) : wallSeconds());
  }

  /** The same from before the job is planned and its cluster started. */
  double startUpSeconds() {
    return reading(Figure.PLANNING) / NANOS + firstResultSeconds();
  }

  double reading(Figure figure) {
    return readings.getOrDefault(figure.name(), Double.NaN);
  }

  /** From the first row to the last, for such a job. */
  double steadySeconds() {
    return (output.lastNanos() - output.firstNanos()) / NANOS;
  }
}
