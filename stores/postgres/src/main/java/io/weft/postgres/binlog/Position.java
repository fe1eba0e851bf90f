package io.weft.postgres.binlog;

import io.weft.core.state.StateFormat;
import io.weft.postgres.StateBytes;
import java.io.IOException;
import java.util.List;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * How far one shard has been emitted.
 *
 * @param shards how many the table had at the start
 * @param tableId Hologres's for the table's storage, to which the numbers of records belong
 * @param lsn the rows emitted so far are as this record left them; 0 before the first record
 * @param micros no record after {@code lsn} is older, by the server's clock
 * @param copied null once all rows have been emitted. Until then the key up to which they have, as
 *     the server spells it, and empty before the first.
 */
record Position(
    int shard, int shards, String tableId, long lsn, long micros, @Nullable List<String> copied) {

  Position at(long lsn, long micros) {
    return new Position(shard, shards, tableId, lsn, micros, copied);
  }

  /** Whether nothing has been emitted that a record could change. */
  boolean isBlank() {
    return copied != null && copied.isEmpty();
  }

  /** A position in a checkpoint. */
  static final class Format implements SimpleVersionedSerializer<Position> {
    private static final StateFormat FORMAT = new StateFormat("a Hologres changelog", 'H', 1);

    @Override
    public int getVersion() {
      return FORMAT.version();
    }

    @Override
    public byte[] serialize(Position position) throws IOException {
      DataOutputSerializer out = FORMAT.start();
      out.writeInt(position.shard());
      out.writeInt(position.shards());
      out.writeUTF(position.tableId());
      out.writeLong(position.lsn());
      out.writeLong(position.micros());
      List<String> copied = position.copied();
      out.writeBoolean(copied != null);
      if (copied != null) {
        StateBytes.writeTexts(copied, out);
      }
      return out.getCopyOfBuffer();
    }

    @Override
    public Position deserialize(int version, byte[] bytes) throws IOException {
      DataInputDeserializer in = FORMAT.open(version, bytes);
      return StateBytes.restore(
          FORMAT.name(),
          () ->
              new Position(
                  in.readInt(),
                  in.readInt(),
                  in.readUTF(),
                  in.readLong(),
                  in.readLong(),
                  in.readBoolean() ? StateBytes.readTexts(in) : null));
    }
  }
}
