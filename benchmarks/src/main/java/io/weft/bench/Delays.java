package io.weft.bench;

import java.util.stream.Stream;

/** The two figures of one phase of paced probes, read in nanoseconds. */
record Delays(String phase) {
  /** The 99.9th percentile of the time from when a probe was due to its answer. */
  Figure latency() {
    return Figure.delay(phase + " p99.9");
  }

  /** The longest time between two answers. */
  Figure gap() {
    return Figure.delay(phase + " gap");
  }

  Stream<Figure> figures() {
    return Stream.of(latency(), gap());
  }
}
