package io.weft.changelog;

import io.weft.core.state.StateFormat;
import java.io.EOFException;
import java.io.IOException;
import java.io.UTFDataFormatException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** Slices in checkpoints. A position has its log's own version. */
record SliceFormat<P>(SimpleVersionedSerializer<P> positions)
    implements SimpleVersionedSerializer<Slice<P>> {
  private static final StateFormat FORMAT = new StateFormat("a changelog", 'C', 1);

  @Override
  public int getVersion() {
    return FORMAT.version();
  }

  @Override
  public byte[] serialize(Slice<P> slice) throws IOException {
    DataOutputSerializer out = FORMAT.start();
    out.writeInt(slice.phase());
    out.writeInt(slice.index());
    out.writeInt(slice.count());
    out.writeBoolean(slice.ended());
    SimpleVersionedSerialization.writeVersionAndSerialize(positions, slice.position(), out);
    return out.getCopyOfBuffer();
  }

  @Override
  public Slice<P> deserialize(int version, byte[] bytes) throws IOException {
    DataInputDeserializer in = FORMAT.open(version, bytes);
    try {
      return new Slice<>(
          in.readInt(),
          in.readInt(),
          in.readInt(),
          in.readBoolean(),
          read(positions, in.readInt(), in));
    } catch (EOFException | UTFDataFormatException | RuntimeException e) {
      throw damaged(e);
    }
  }

  /** Reads as {@link SimpleVersionedSerialization} does, but trusts no length. */
  private static <T> T read(
      SimpleVersionedSerializer<T> format, int version, DataInputDeserializer in)
      throws IOException {
    int length = in.readInt();
    if (length < 0 || length > in.available()) {
      throw new EOFException();
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return format.deserialize(version, bytes);
  }

  private static IOException damaged(Exception cause) {
    return new IOException(
        "Cannot restore a changelog: its state is damaged. Restore another checkpoint.", cause);
  }

  /** The format of several slices, as the coordinator keeps them and as readers report them. */
  SimpleVersionedSerializer<Phase<P>> phases() {
    return new SimpleVersionedSerializer<>() {
      @Override
      public int getVersion() {
        return FORMAT.version();
      }

      @Override
      public byte[] serialize(Phase<P> phase) throws IOException {
        DataOutputSerializer out = FORMAT.start();
        out.writeInt(phase.number());
        out.writeBoolean(phase.last());
        SimpleVersionedSerialization.writeVersionAndSerializeList(
            SliceFormat.this, phase.slices(), out);
        return out.getCopyOfBuffer();
      }

      @Override
      public Phase<P> deserialize(int version, byte[] bytes) throws IOException {
        DataInputDeserializer in = FORMAT.open(version, bytes);
        try {
          int number = in.readInt();
          boolean last = in.readBoolean();
          int sliceVersion = in.readInt();
          List<Slice<P>> slices = new ArrayList<>();
          for (int left = in.readInt(); left != 0; left--) {
            slices.add(read(SliceFormat.this, sliceVersion, in));
          }
          return new Phase<>(number, last, slices);
        } catch (EOFException e) {
          throw damaged(e);
        }
      }
    };
  }
}
