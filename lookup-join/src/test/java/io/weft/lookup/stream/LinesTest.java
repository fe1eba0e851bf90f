package io.weft.lookup.stream;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.junit.jupiter.api.Test;

class LinesTest {
  private static final long HEAP = 4 << 20;
  private static final StreamRecord<String> FACT = new StreamRecord<>("x".repeat(10_000));

  @Test
  void largeFactsFillTheHeapsShareLongBeforeTheirNumberAndStarveNoOtherSubtask()
      throws IOException {
    try (Lines<String> second = lines()) {
      try (Lines<String> first = lines()) {
        assertThat(fill(first)).isBetween(100, 400);
        assertThat(fill(second)).isBetween(2, 10);
        second.removeFirst(0);
        assertThat(second.isFull()).isFalse();
      }
      assertThat(fill(second)).as("once the first has closed").isBetween(100, 400);
    }
  }

  private static Lines<String> lines() {
    return new Lines<>(StringSerializer.INSTANCE, 1000, HEAP);
  }

  private static int fill(Lines<String> lines) throws IOException {
    int count = 0;
    while (!lines.isFull()) {
      lines.add(count++, FACT, 0, 0);
    }
    return count;
  }
}
