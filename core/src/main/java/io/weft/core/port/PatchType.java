package io.weft.core.port;

import java.io.IOException;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.base.TypeSerializerSingleton;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** How Flink moves a {@link Patch}: as its bytes, and without a copy between chained operators. */
public final class PatchType extends GenericTypeInfo<Patch> {

  public static final TypeInformation<Patch> INSTANCE = new PatchType();

  private static final long serialVersionUID = 1L;

  private PatchType() {
    super(Patch.class);
  }

  @Override
  public TypeSerializer<Patch> createSerializer(SerializerConfig config) {
    return new Serializer();
  }

  /** Lets Flink restore the serializer. */
  public static final class Snapshot extends SimpleTypeSerializerSnapshot<Patch> {
    public Snapshot() {
      super(Serializer::new);
    }
  }

  private static final class Serializer extends TypeSerializerSingleton<Patch> {
    private static final long serialVersionUID = 1L;

    @Override
    public boolean isImmutableType() {
      return true;
    }

    @Override
    public Patch createInstance() {
      return new Patch(new byte[0], 0);
    }

    @Override
    public Patch copy(Patch patch) {
      return patch;
    }

    @Override
    public Patch copy(Patch patch, Patch reuse) {
      return patch;
    }

    @Override
    public void copy(DataInputView in, DataOutputView out) throws IOException {
      serialize(deserialize(in), out);
    }

    @Override
    public int getLength() {
      return -1;
    }

    @Override
    public void serialize(Patch patch, DataOutputView out) throws IOException {
      out.writeInt(patch.bytes().length);
      out.write(patch.bytes());
      out.writeInt(patch.flush());
    }

    @Override
    public Patch deserialize(DataInputView in) throws IOException {
      byte[] bytes = new byte[in.readInt()];
      in.readFully(bytes);
      return new Patch(bytes, in.readInt());
    }

    @Override
    public Patch deserialize(Patch reuse, DataInputView in) throws IOException {
      return deserialize(in);
    }

    @Override
    public TypeSerializerSnapshot<Patch> snapshotConfiguration() {
      return new Snapshot();
    }
  }
}
