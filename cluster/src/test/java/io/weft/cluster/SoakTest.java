package io.weft.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.apache.flink.util.TimeUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

class SoakTest {
  @Test
  @EnabledIfSystemProperty(
      named = "weft.soak",
      matches = ".+",
      disabledReason = "see docs/reliability.md")
  void staysFlat(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path home) throws Exception {
    try (Rig rig = new Rig(home, 1, Pace.STEADY, ".*")) {
      new Soak(rig).run(TimeUtils.parseDuration(System.getProperty("weft.soak")));
      rig.finish();
    }
  }

  @Test
  void tellsALeakFromAWarmUpAndFromPeaks() {
    assertThat(Gauge.THREADS.isFlat(samples(i -> 100 + i / 4))).isFalse();
    assertThat(Gauge.THREADS.isFlat(samples(i -> Math.min(100, 10 * i)))).isTrue();
    assertThat(Gauge.THREADS.isFlat(samples(i -> i % 7 == 0 ? 100 + i : 100))).isTrue();
  }

  private static List<Long> samples(LongUnaryOperator value) {
    return LongStream.range(0, 60).map(value).boxed().toList();
  }
}
