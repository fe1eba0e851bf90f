package io.weft.postgres.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.fuzz.Fuzz;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PositionFuzzTest {
  @Test
  void aDamagedPositionIsReadOrRefused() throws IOException {
    Position position =
        new Position(
            new Slot("slot", "publication", Slot.Kind.CREATED),
            new Layout(
                1,
                "entry",
                Map.of(2L, 3L),
                Map.of("é", new Attribute("1:text", "4", "5", List.of("6:7")))),
            List.of("id"),
            List.of(new Position.Chunk(List.of(""), new Moment(9, Set.of(8), 10))),
            new Position.Range(List.of("a"), List.of()),
            true,
            11,
            12);
    PositionFormat format = new PositionFormat();
    byte[] bytes = format.serialize(position);
    assertThat(format.deserialize(format.getVersion(), bytes)).isEqualTo(position);

    double refused =
        Fuzz.bytes(
            2000, List.of(bytes), damaged -> format.deserialize(format.getVersion(), damaged));

    assertThat(refused).isBetween(0.1, 0.9);
  }

  @Test
  void aValidLsnKeepsItsValue() {
    Set<Boolean> seen = new HashSet<>();
    Fuzz.texts(
        2000,
        List.of("0/0", "16/B374D848", "7fffffff/ffffffff"),
        text -> {
          seen.add(Lsn.isValid(text));
          if (Lsn.isValid(text)) {
            String[] halves = text.split("/", -1);
            assertThat(Lsn.parse(text))
                .isNotNegative()
                .isEqualTo((Long.parseLong(halves[0], 16) << 32) | Long.parseLong(halves[1], 16));
          }
        });

    assertThat(seen).hasSize(2);
  }
}
