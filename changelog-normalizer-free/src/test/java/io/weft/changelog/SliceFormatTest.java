package io.weft.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.changelog.derive.DerivedLog;
import io.weft.core.fuzz.Fuzz;
import io.weft.core.state.StateFormat;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.Test;

class SliceFormatTest {

  private static final int TRIES = Fuzz.tries(5000);

  @Test
  void damagedStateGivesSlicesOrAClearError() throws IOException {
    fuzz(DerivedLog.of(null, null, null).positions());
  }

  private static <P> void fuzz(SimpleVersionedSerializer<P> positions) throws IOException {
    P position = positions.deserialize(1, derivedPosition());
    Phase<P> phase = new Phase<>(1, false, Slice.of(1, List.of(position, position)));
    SimpleVersionedSerializer<Phase<P>> format = new SliceFormat<>(positions).phases();
    byte[] valid = format.serialize(phase);
    assertThat(format.deserialize(1, valid)).isEqualTo(phase);

    Random random = new Random(Long.getLong("weft.seed", 1));
    int refused = 0;
    for (int i = 0; i < TRIES; i++) {
      byte[] bytes =
          Arrays.copyOf(
              valid, random.nextInt(4) == 0 ? 1 + random.nextInt(valid.length) : valid.length);
      for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
        bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      }
      try {
        Phase<P> read = format.deserialize(1, bytes);
        assertThat(format.deserialize(1, format.serialize(read))).isEqualTo(read);
      } catch (IOException e) {
        assertThat(e).hasMessageStartingWith("Cannot restore ");
        refused++;
      }
    }
    assertThat(refused).isBetween(TRIES / 20, TRIES - TRIES / 20);
  }

  private static byte[] derivedPosition() throws IOException {
    DataOutputSerializer out = new StateFormat("a position", 'D', 1).start();
    out.writeInt(5);
    out.writeUTF("2 NONE 0");
    out.writeLong(7);
    out.writeUTF("7 manifest-list");
    out.writeLong(1000);
    out.writeBoolean(true);
    out.writeUTF("");
    out.writeLong(42);
    return out.getCopyOfBuffer();
  }
}
