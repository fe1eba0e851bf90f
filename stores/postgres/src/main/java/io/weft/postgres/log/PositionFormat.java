package io.weft.postgres.log;

import io.weft.core.state.StateFormat;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.types.StringValue;
import org.apache.flink.util.function.ThrowingConsumer;

/** A position's bytes in a checkpoint. */
final class PositionFormat implements SimpleVersionedSerializer<Position> {
  private static final StateFormat FORMAT = new StateFormat("a PostgreSQL changelog", 'P', 1);

  private interface Reading<T> {
    T read() throws IOException;
  }

  @Override
  public int getVersion() {
    return FORMAT.version();
  }

  @Override
  public byte[] serialize(Position position) throws IOException {
    DataOutputSerializer out = FORMAT.start();
    Slot slot = position.slot();
    Layout layout = position.layout();
    writeTexts(
        List.of(slot.name(), slot.publication(), slot.kind().name(), layout.publication()), out);
    out.writeLong(layout.table());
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
        column -> writeTexts(List.of(column.getKey(), column.getValue()), out));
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
    List<String> names = readTexts(in);
    return new Position(
        new Slot(names.get(0), names.get(1), Slot.Kind.valueOf(names.get(2))),
        new Layout(
            in.readLong(),
            names.get(3),
            readAll(in, () -> Map.entry(in.readLong(), in.readLong())).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)),
            readAll(in, () -> readTexts(in)).stream()
                .collect(Collectors.toMap(column -> column.get(0), column -> column.get(1)))),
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

  private static void writeTexts(List<String> texts, DataOutput out) throws IOException {
    writeAll(texts, out, text -> StringValue.writeString(text, out));
  }

  private static List<String> readTexts(DataInput in) throws IOException {
    return readAll(in, () -> StringValue.readString(in));
  }

  private static <T> void writeAll(
      Collection<T> items, DataOutput out, ThrowingConsumer<T, IOException> write)
      throws IOException {
    out.writeInt(items.size());
    for (T item : items) {
      write.accept(item);
    }
  }

  private static <T> List<T> readAll(DataInput in, Reading<T> item) throws IOException {
    List<T> items = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      items.add(item.read());
    }
    return List.copyOf(items);
  }
}
