package io.weft.bench;

import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.ZipfDistribution;
import org.apache.commons.math3.random.Well19937c;
import org.apache.commons.math3.util.MathArrays;

/** The key numbers that a lookup workload asks for, drawn before any timing. */
final class Probes {
  enum Distribution {
    UNIFORM,
    ZIPF
  }

  private Probes() {}

  static int count(Settings settings, int keys) {
    return Math.min(keys * settings.probesPerRow, settings.maxProbes);
  }

  /** Numbers from {@code keys} up are misses, distributed like the hits. */
  static int[] draw(Settings settings, int keys) {
    SplittableRandom random = new SplittableRandom(settings.seed);
    IntSupplier rows =
        switch (settings.probes) {
          case UNIFORM -> () -> random.nextInt(keys);
          case ZIPF -> zipf(keys, settings.seed);
        };
    return IntStream.range(0, count(settings, keys))
        .map(i -> rows.getAsInt() + (random.nextInt(100) < settings.misses ? keys : 0))
        .toArray();
  }

  /** Exponent 1.0. The popular rows are spread over the table, not next to each other. */
  private static IntSupplier zipf(int rows, long seed) {
    int[] byRank = shuffled(rows, seed);
    ZipfDistribution ranks = new ZipfDistribution(new Well19937c(seed), rows, 1.0);
    return () -> byRank[ranks.sample() - 1];
  }

  /** The numbers below {@code count} in random order. */
  static int[] shuffled(int count, long seed) {
    int[] numbers = MathArrays.natural(count);
    MathArrays.shuffle(numbers, new Well19937c(seed));
    return numbers;
  }
}
