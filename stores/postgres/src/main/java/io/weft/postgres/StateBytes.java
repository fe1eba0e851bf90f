package io.weft.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * What the formats of positions share. Damaged bytes give a clear error, and allocate no more than
 * their size.
 */
public final class StateBytes {
  private StateBytes() {}

  /** Reads something from bytes that it knows. */
  public interface Reading<T> {
    T read() throws IOException;
  }

  /**
   * Reads a whole position.
   *
   * @param name completes "Cannot restore …"
   */
  public static <T> T restore(String name, Reading<T> position) throws IOException {
    try {
      return position.read();
    } catch (IOException | IllegalArgumentException e) {
      throw new IOException(
          "Cannot restore "
              + name
              + ": its state is damaged. Restore another checkpoint or savepoint.",
          e);
    }
  }

  public static void writeText(String text, DataOutput out) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  public static String readText(DataInputDeserializer in) throws IOException {
    int length = in.readInt();
    if (length < 0 || length > in.available()) {
      throw new EOFException();
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return new String(bytes, UTF_8);
  }

  public static void writeTexts(List<String> texts, DataOutput out) throws IOException {
    writeAll(texts, out, text -> writeText(text, out));
  }

  public static List<String> readTexts(DataInputDeserializer in) throws IOException {
    return readAll(in, () -> readText(in));
  }

  public static <T> void writeAll(
      Collection<T> items, DataOutput out, ThrowingConsumer<T, IOException> write)
      throws IOException {
    out.writeInt(items.size());
    for (T item : items) {
      write.accept(item);
    }
  }

  public static <T> List<T> readAll(DataInput in, Reading<T> item) throws IOException {
    List<T> items = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      items.add(item.read());
    }
    return List.copyOf(items);
  }
}
