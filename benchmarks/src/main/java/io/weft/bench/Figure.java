package io.weft.bench;

import java.util.List;
import java.util.Locale;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleBiFunction;
import java.util.function.ToDoubleFunction;
import org.apache.commons.math3.stat.StatUtils;

/**
 * A column of the report.
 *
 * @param value of one contender, given the results of all; NaN if it was not measured
 */
record Figure(
    String name, ToDoubleBiFunction<Result, List<Result>> value, DoubleFunction<String> format) {
  static final Figure WALL = seconds("wall", Sample::wallSeconds);
  static final Figure CPU = seconds("CPU", Sample::cpuSeconds);
  static final Figure SERVER_CPU = seconds("server's part", Sample::serverCpuSeconds);
  static final Figure FIRST_RESULT = seconds("first result", Sample::firstResultSeconds);
  static final Figure START_UP = seconds("start-up", Sample::startUpSeconds);
  static final Figure PLANNING = delay("planning");
  static final Figure ALLOCATED = reading("allocated", Figure::bytes);
  static final Figure ALLOCATED_LATER = reading("allocated, steady", Figure::bytes);
  static final Figure SPREAD =
      new Figure("spread", (result, all) -> spread(result.runs()), decimal("%.0f %%"));
  static final Figure HEAP =
      new Figure(
          "heap",
          (result, all) -> median(result.warmups(), sample -> sample.peak().heap()),
          Figure::bytes);
  static final Figure NATIVE = size("native", sample -> sample.peak().resident());
  static final Figure MAPPED = size("mapped", sample -> sample.peak().mapped());
  static final Figure RESIDENT = size("resident", sample -> sample.peak().process());
  static final Figure DISK = size("disk", sample -> sample.peak().disk());
  static final Figure CHECKPOINT = size("checkpoint", sample -> sample.cost().checkpointBytes());
  static final Figure CHECKPOINTS =
      median("completed", sample -> sample.cost().checkpoints(), decimal("%.0f"));

  static Figure seconds(String name, ToDoubleFunction<Sample> seconds) {
    return median(name, seconds, decimal("%.2f s"));
  }

  static Figure size(String name, ToDoubleFunction<Sample> bytes) {
    return median(name, bytes, Figure::bytes);
  }

  /** What a workload measures itself, and gives to {@link Arena#note}. */
  static Figure reading(String name, DoubleFunction<String> format) {
    return median(name, sample -> sample.readings().getOrDefault(name, Double.NaN), format);
  }

  /** A {@link #reading} in nanoseconds. */
  static Figure delay(String name) {
    return reading(name, nanos -> String.format(Locale.ROOT, "%,.1f ms", nanos / 1e6));
  }

  /** Operations a second, from the first result to the last. */
  static Figure rate(String name, long operations) {
    return rate(name, operations, Sample::steadySeconds);
  }

  static Figure rate(String name, long operations, ToDoubleFunction<Sample> seconds) {
    return median(
        name, sample -> (double) operations / seconds.applyAsDouble(sample), decimal("%,.0f/s"));
  }

  /** A time for each row of the output, which compares runs of different lengths. */
  static Figure perRow(String name, ToDoubleFunction<Sample> seconds) {
    return median(
        name,
        sample -> seconds.applyAsDouble(sample) * 1e9 / (double) sample.output().checksum().rows(),
        decimal("%,.0f ns"));
  }

  /** Rows of the output for each minute of wall time. */
  static Figure perMinute(String name) {
    return median(
        name,
        sample -> 60.0 * (double) sample.output().checksum().rows() / sample.wallSeconds(),
        decimal("%,.0f"));
  }

  static Figure rows(String name) {
    return median(name, sample -> (double) sample.output().checksum().rows(), decimal("%,.0f"));
  }

  /** A time for each of {@code operations}. */
  static Figure cost(String name, ToDoubleFunction<Sample> seconds, long operations) {
    return median(
        name, sample -> seconds.applyAsDouble(sample) * 1e9 / operations, decimal("%,.0f ns"));
  }

  /** A time less the floor's, for each of {@code operations}. */
  static Figure ownCost(String name, ToDoubleFunction<Sample> seconds, long operations) {
    return cost(name, seconds, operations).aboveFloor(name);
  }

  /** The bytes of one of the two readings of allocation, for each of a run's {@code operations}. */
  static Figure allocation(Figure reading, ToDoubleFunction<Sample> operations) {
    return median(
        reading.name,
        sample -> sample.reading(reading) / operations.applyAsDouble(sample),
        decimal("%,.0f B"));
  }

  /** This figure less that of the floor with the contender's interface. */
  Figure aboveFloor(String newName) {
    return new Figure(
        newName,
        (result, all) ->
            all.stream()
                .filter(floor -> floor.contender().name().equals(result.contender().api().floor()))
                .filter(floor -> !result.isOn(Contender.FLOOR))
                .mapToDouble(floor -> of(result, all) - of(floor, all))
                .findFirst()
                .orElse(Double.NaN),
        format);
  }

  Figure aboveFloor() {
    return aboveFloor(name);
  }

  double of(Result result, List<Result> all) {
    return value.applyAsDouble(result, all);
  }

  String text(double measured) {
    return Double.isNaN(measured) ? "-" : format.apply(measured);
  }

  private static Figure median(
      String name, ToDoubleFunction<Sample> value, DoubleFunction<String> format) {
    return new Figure(name, (result, all) -> median(result.runs(), value), format);
  }

  private static double median(List<Sample> samples, ToDoubleFunction<Sample> value) {
    return StatUtils.percentile(samples.stream().mapToDouble(value).toArray(), 50);
  }

  /** The slowest wall time less the fastest, in percent of the median. */
  private static double spread(List<Sample> runs) {
    double[] walls = runs.stream().mapToDouble(Sample::wallSeconds).toArray();
    return walls.length < 2
        ? Double.NaN
        : 100 * (StatUtils.max(walls) - StatUtils.min(walls)) / median(runs, Sample::wallSeconds);
  }

  private static DoubleFunction<String> decimal(String pattern) {
    return value -> String.format(Locale.ROOT, pattern, value);
  }

  static String bytes(double bytes) {
    return bytes < 1e6
        ? decimal("%.0f kB").apply(bytes / 1e3)
        : decimal("%,.0f MB").apply(bytes / 1e6);
  }
}
