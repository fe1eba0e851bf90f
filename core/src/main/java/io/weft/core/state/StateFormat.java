package io.weft.core.state;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.function.FunctionWithException;

/**
 * One kind of state, in the version that this release writes.
 *
 * <p>Savepoints outlive releases. A change to a kind's bytes or to their meaning needs a new
 * version, and a reader for each version that was ever released.
 *
 * @param name completes "Cannot restore …"
 * @param letter tells it from other kinds that can stand at the same place in a job
 */
public record StateFormat(String name, char letter, int version) {
  /** Other sources' state starts with a count, which this bit makes negative for their readers. */
  private static final int OWN = 0x80;

  /** Starts bytes whose version Flink stores. */
  public DataOutputSerializer start() throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(128);
    out.writeByte(OWN | letter);
    return out;
  }

  /** Opens bytes that began with {@link #start}. */
  public DataInputDeserializer open(int written, byte[] bytes) throws IOException {
    checkKind(bytes.length == 0 ? 0 : bytes[0]);
    checkVersion(written);
    return new DataInputDeserializer(bytes, 1, bytes.length - 1);
  }

  /** Starts raw state, for which Flink stores no version. */
  public void writeHeader(DataOutput out) throws IOException {
    out.writeByte(OWN | letter);
    out.writeInt(version);
  }

  public void readHeader(DataInput in) throws IOException {
    checkKind(in.readByte());
    checkVersion(in.readInt());
  }

  /**
   * Checks and records the version of an operator whose state has only Flink's serializers. Those
   * cannot tell when its meaning changes.
   */
  public void keepIn(
      FunctionWithException<ListStateDescriptor<Integer>, ListState<Integer>, Exception> store)
      throws Exception {
    ListState<Integer> versions =
        store.apply(new ListStateDescriptor<>("weft-version", IntSerializer.INSTANCE));
    for (int written : versions.get()) {
      checkVersion(written);
    }
    versions.update(List.of(version));
  }

  private void checkKind(byte first) throws IOException {
    if (first != (byte) (OWN | letter)) {
      throw new IOException(
          "Cannot restore "
              + name
              + ": the savepoint holds the state of another connector in its place. Restore it"
              + " with that connector, or start the job without it.");
    }
  }

  private void checkVersion(int written) throws IOException {
    if (written != version) {
      throw new IOException(
          String.format(
              "Cannot restore %s: its state has version %d, and this Weft knows only version %d."
                  + " Use the Weft that wrote it, or a later one.",
              name, written, version));
    }
  }
}
