package io.weft.postgres.log;

import static io.weft.postgres.StateBytes.readAll;
import static io.weft.postgres.StateBytes.readText;
import static io.weft.postgres.StateBytes.readTexts;
import static io.weft.postgres.StateBytes.writeAll;
import static io.weft.postgres.StateBytes.writeText;
import static io.weft.postgres.StateBytes.writeTexts;

import io.weft.core.state.StateFormat;
import io.weft.postgres.StateBytes;
import java.io.DataInput;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** A position's bytes in a checkpoint. */
final class PositionFormat implements SimpleVersionedSerializer<Position> {
  private static final StateFormat FORMAT = new StateFormat("a PostgreSQL changelog", 'P', 1);

  @Override
  public int getVersion() {
    return FORMAT.version();
  }

  @Override
  public byte[] serialize(Position position) throws IOException {
    DataOutputSerializer out = FORMAT.start();
    Slot slot = position.slot();
    Layout layout = position.layout();
    writeText(slot.name(), out);
    writeText(slot.publication(), out);
    writeText(slot.kind().name(), out);
    out.writeLong(layout.table());
    writeText(layout.publication(), out);
    writeAll(
        layout.files().entrySet(),
        out,
        file -> {
          out.writeLong(file.getKey());
          out.writeLong(file.getValue());
        });
    writeAll(
        layout.columns().entrySet(),
        out,
        column -> {
          writeText(column.getKey(), out);
          writeText(column.getValue().kind(), out);
          writeText(column.getValue().digest(), out);
          writeText(column.getValue().writer(), out);
          writeTexts(column.getValue().labels(), out);
        });
    writeTexts(position.key(), out);
    writeAll(
        position.chunks(),
        out,
        chunk -> {
          writeTexts(chunk.last(), out);
          out.writeInt(chunk.moment().xmax());
          writeAll(chunk.moment().running(), out, out::writeInt);
          out.writeLong(chunk.moment().lsn());
        });
    Position.Range unread = position.unread();
    out.writeBoolean(unread != null);
    if (unread != null) {
      writeTexts(unread.after(), out);
      writeTexts(unread.last(), out);
    }
    out.writeBoolean(position.follows());
    out.writeLong(position.lsn());
    out.writeLong(position.changes());
    return out.getCopyOfBuffer();
  }

  @Override
  public Position deserialize(int version, byte[] bytes) throws IOException {
    DataInputDeserializer in = FORMAT.open(version, bytes);
    return StateBytes.restore(FORMAT.name(), () -> read(in));
  }

  private static Position read(DataInputDeserializer in) throws IOException {
    return new Position(
        new Slot(readText(in), readText(in), Slot.Kind.valueOf(readText(in))),
        new Layout(
            in.readLong(),
            readText(in),
            readMap(in, () -> Map.entry(in.readLong(), in.readLong())),
            readMap(
                in,
                () ->
                    Map.entry(
                        readText(in),
                        new Attribute(readText(in), readText(in), readText(in), readTexts(in))))),
        readTexts(in),
        readAll(
            in,
            () ->
                new Position.Chunk(
                    readTexts(in),
                    new Moment(in.readInt(), Set.copyOf(readAll(in, in::readInt)), in.readLong()))),
        in.readBoolean() ? new Position.Range(readTexts(in), readTexts(in)) : null,
        in.readBoolean(),
        in.readLong(),
        in.readLong());
  }

  private static <K, V> Map<K, V> readMap(DataInput in, StateBytes.Reading<Map.Entry<K, V>> entry)
      throws IOException {
    Map<K, V> map = new HashMap<>();
    readAll(in, entry).forEach(next -> map.put(next.getKey(), next.getValue()));
    return Map.copyOf(map);
  }
}
