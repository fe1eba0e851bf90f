package io.weft.postgres.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A savepoint of a changelog names a slot, so no fixture can hold one. These are its bytes. */
class ReleasedPositionTest {
  private static final String VERSION_1 =
      """
      0AAAAARzbG90AAAAC3B1YmxpY2F0aW9uAAAAB0NSRUFURUQAAAAAAAAAAQAAAAVlbnRyeQAAAAEA
      AAAAAAAAAgAAAAAAAAADAAAAAQAAAAJpZAAAAAkxOmludGVnZXIAAAACMTIAAAACMTMAAAABAAAA
      BTE0OjE1AAAAAQAAAAJpZAAAAAEAAAABAAAAATQAAAAFAAAAAQAAAAYAAAAAAAAABwEAAAABAAAA
      ATgAAAABAAAAATkBAAAAAAAAAAoAAAAAAAAACw==
      """;

  @Test
  void readsVersion1AndRefusesANewerOne() throws IOException {
    byte[] bytes = Base64.getMimeDecoder().decode(VERSION_1);
    Position position =
        new Position(
            new Slot("slot", "publication", Slot.Kind.CREATED),
            new Layout(
                1,
                "entry",
                Map.of(2L, 3L),
                Map.of("id", new Attribute("1:integer", "12", "13", List.of("14:15")))),
            List.of("id"),
            List.of(new Position.Chunk(List.of("4"), new Moment(5, Set.of(6), 7))),
            new Position.Range(List.of("8"), List.of("9")),
            true,
            10,
            11);

    assertThat(new PositionFormat().deserialize(1, bytes)).isEqualTo(position);
    assertThatThrownBy(() -> new PositionFormat().deserialize(99, bytes))
        .hasMessageContaining("a PostgreSQL changelog: its state has version 99");
  }
}
