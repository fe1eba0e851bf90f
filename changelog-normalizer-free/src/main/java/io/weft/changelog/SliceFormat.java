package io.weft.changelog;

import io.weft.core.state.StateFormat;
import java.io.IOException;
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
    return new Slice<>(
        in.readInt(),
        in.readInt(),
        in.readInt(),
        in.readBoolean(),
        SimpleVersionedSerialization.readVersionAndDeSerialize(positions, in));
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
        return new Phase<>(
            in.readInt(),
            in.readBoolean(),
            SimpleVersionedSerialization.readVersionAndDeserializeList(SliceFormat.this, in));
      }
    };
  }
}
