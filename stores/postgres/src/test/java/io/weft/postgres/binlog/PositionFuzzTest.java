package io.weft.postgres.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.fuzz.Fuzz;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class PositionFuzzTest {
  @Test
  void aDamagedPositionIsReadOrRefused() throws IOException {
    Position position = new Position(1, 2, "3", 4, 5, List.of("é", ""));
    Position.Format format = new Position.Format();
    byte[] bytes = format.serialize(position);
    assertThat(format.deserialize(format.getVersion(), bytes)).isEqualTo(position);

    double refused =
        Fuzz.bytes(
            2000, List.of(bytes), damaged -> format.deserialize(format.getVersion(), damaged));

    assertThat(refused).isBetween(0.1, 0.9);
  }
}
