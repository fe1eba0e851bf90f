package io.weft.bench;

import java.util.Locale;
import java.util.stream.Stream;

/** The two figures of one phase of paced probes, read in nanoseconds. */
record Delays(String phase) {
  /** The 99.9th percentile of the time from when a probe was due to its answer. */
  Figure latency() {
    return figure(" p99.9");
  }

  /** The longest time between two answers. */
  Figure gap() {
    return figure(" gap");
  }

  Stream<Figure> figures() {
    return Stream.of(latency(), gap());
  }

  private Figure figure(String suffix) {
    return Figure.reading(
        phase + suffix, nanos -> String.format(Locale.ROOT, "%,.1f ms", nanos / 1e6));
  }
}
