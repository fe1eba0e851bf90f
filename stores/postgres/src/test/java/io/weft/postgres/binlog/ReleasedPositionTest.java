package io.weft.postgres.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A savepoint of a changelog needs its server, so no fixture can hold one. These are its bytes. */
class ReleasedPositionTest {
  private static final String VERSION_1 =
      "yAAAAAEAAAACAAEzAAAAAAAAAAQAAAAAAAAABQEAAAACAAAAATYAAAABNw==";

  @Test
  void readsVersion1AndRefusesANewerOne() throws IOException {
    byte[] bytes = Base64.getMimeDecoder().decode(VERSION_1);

    assertThat(new Position.Format().deserialize(1, bytes))
        .isEqualTo(new Position(1, 2, "3", 4, 5, List.of("6", "7")));
    assertThatThrownBy(() -> new Position.Format().deserialize(99, bytes))
        .hasMessageContaining("a Hologres changelog: its state has version 99");
  }
}
