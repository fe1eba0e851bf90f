package io.weft.core.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.DefaultOperatorStateBackendBuilder;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.junit.jupiter.api.Test;

class StateFormatTest {
  private static final StateFormat NOW = new StateFormat("a thing", 'T', 1);
  private static final StateFormat NEWER = new StateFormat("a thing", 'T', 2);
  private static final String TOO_NEW =
      "Cannot restore a thing: its state has version 2, and this Weft knows only version 1.";

  @Test
  void bytesOpenOnlyAsTheirOwnKindAndVersion() throws IOException {
    DataOutputSerializer out = NOW.start();
    out.writeInt(7);
    byte[] bytes = out.getCopyOfBuffer();

    assertThat(NOW.open(1, bytes).readInt()).isEqualTo(7);
    assertThatThrownBy(() -> NOW.open(2, bytes)).hasMessageStartingWith(TOO_NEW);
    assertThatThrownBy(() -> new StateFormat("another", 'A', 1).open(1, bytes))
        .hasMessageContaining("the state of another connector");
    assertThatThrownBy(() -> NOW.open(1, new byte[0]))
        .hasMessageContaining("the state of another connector");
  }

  @Test
  void rawStateHasItsVersionInside() throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(8);
    NEWER.writeHeader(out);

    assertThatThrownBy(() -> NOW.readHeader(new DataInputDeserializer(out.getCopyOfBuffer())))
        .hasMessageStartingWith(TOO_NEW);
  }

  @Test
  void anOperatorKeepsItsVersionBesideItsState() throws Exception {
    try (OperatorStateBackend store =
        new DefaultOperatorStateBackendBuilder(
                getClass().getClassLoader(),
                new ExecutionConfig(),
                false,
                List.of(),
                new CloseableRegistry())
            .build()) {
      NEWER.keepIn(store::getListState);
      NEWER.keepIn(store::getListState);

      assertThatThrownBy(() -> NOW.keepIn(store::getListState)).hasMessageStartingWith(TOO_NEW);
    }
  }
}
