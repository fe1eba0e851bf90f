package io.weft.clickhouse.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.clickhouse.server.Column;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The bytes that a writer's savepoint holds. */
class ReleasedSpoolTest {
  private static final String VERSION_1 =
      "ywAAAAEAAAACAAFhAAFiAAAAAQAAAAEGdG9rZW4AAAABA2lkBUludDgAAAADAAAAAwQFBg==";

  @Test
  void readsVersion1AndRefusesANewerOne(@TempDir Path directory) throws IOException {
    byte[] bytes = Base64.getMimeDecoder().decode(VERSION_1);
    Batch batch = new Batch(1, "token", List.of(new Column("id", "Int8")), 3, new byte[] {4, 5, 6});
    List<Batch> sent = new ArrayList<>();
    try (Spool spool = new Spool(directory, List.of("a", "b"))) {
      spool.replay(new ByteArrayInputStream(bytes), true, sent::add);
      assertThat(sent).usingRecursiveComparison().isEqualTo(List.of(batch));

      // The last byte of the version.
      bytes[Integer.BYTES] = 99;
      assertThatThrownBy(() -> spool.replay(new ByteArrayInputStream(bytes), true, sent::add))
          .hasMessageContaining("a ClickHouse writer: its state has version 99");
    }
  }
}
