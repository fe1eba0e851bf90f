package io.weft.clickhouse.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpoolTest {
  @TempDir Path directory;

  private List<String> restore(boolean keyed, String... shards) throws IOException {
    ByteArrayOutputStream state = new ByteArrayOutputStream();
    try (Spool before = new Spool(directory, List.of("a", "b"))) {
      before.add(new Batch(1, "token", List.of(), 1, new byte[1]));
      before.snapshot(1, state);
    }
    List<String> sent = new ArrayList<>();
    new Spool(directory, List.of(shards))
        .replay(
            new ByteArrayInputStream(state.toByteArray()),
            keyed,
            batch -> sent.add(shards[batch.shard()]));
    return sent;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aShardMayGetAnotherServerButNotAnotherPlace(boolean keyed) throws IOException {
    assertThat(restore(keyed, "a", "replica")).containsExactly("replica");
    assertThatThrownBy(() -> restore(keyed, "b", "a"))
        .hasMessageContaining("in the same order, as in a, b");
  }
}
