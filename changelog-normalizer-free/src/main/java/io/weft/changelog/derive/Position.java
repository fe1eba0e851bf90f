package io.weft.changelog.derive;

import io.weft.core.port.Commit;
import io.weft.core.port.TableHistory.Mark;
import io.weft.core.state.StateFormat;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * How far one shard of the keys has been emitted: up to the mark, and some changes beyond it.
 *
 * @param reading the identity of the commit that those changes belong to
 */
record Position(int shard, Mark mark, String reading, long emitted) {
  /** The number of shards, and so the most readers that get work. Checkpoints depend on it. */
  static final int SHARDS = 128;

  Position {
    Objects.checkIndex(shard, SHARDS);
  }

  static Position at(int shard, Mark mark) {
    return new Position(shard, mark, "", 0);
  }

  /** The mark from which all of these can go on. */
  static Mark oldest(List<Position> positions) {
    return positions.stream()
        .map(Position::mark)
        .min(
            Comparator.<Mark>comparingLong(mark -> mark.commit().id())
                .thenComparing(mark -> !mark.withRows()))
        .orElseThrow();
  }

  /** Positions in checkpoints. */
  static final class Format implements SimpleVersionedSerializer<Position> {
    private static final StateFormat FORMAT = new StateFormat("a Paimon changelog", 'D', 1);

    @Override
    public int getVersion() {
      return FORMAT.version();
    }

    @Override
    public byte[] serialize(Position position) throws IOException {
      DataOutputSerializer out = FORMAT.start();
      Commit commit = position.mark.commit();
      out.writeInt(position.shard);
      out.writeUTF(position.mark.plan());
      out.writeLong(commit.id());
      out.writeUTF(commit.identity());
      out.writeLong(commit.timeMillis());
      out.writeBoolean(position.mark.withRows());
      out.writeUTF(position.reading);
      out.writeLong(position.emitted);
      return out.getCopyOfBuffer();
    }

    @Override
    public Position deserialize(int version, byte[] bytes) throws IOException {
      DataInputDeserializer in = FORMAT.open(version, bytes);
      return new Position(
          in.readInt(),
          new Mark(
              in.readUTF(),
              new Commit(in.readLong(), in.readUTF(), in.readLong()),
              in.readBoolean()),
          in.readUTF(),
          in.readLong());
    }
  }
}
