package io.weft.clickhouse.write;

import io.weft.core.state.StateFormat;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.util.function.ThrowingConsumer;

/** The batches that wait for their checkpoint, in order, each in a local file. */
final class Spool implements AutoCloseable {
  private static final StateFormat FORMAT = new StateFormat("a ClickHouse writer", 'K', 1);
  private static final long NO_CHECKPOINT = Long.MAX_VALUE;

  private record Held(Path file, int shard, long checkpoint) {}

  private final Path parent;
  private final List<String> shards;
  private final List<Held> held = new ArrayList<>();
  private volatile long bytes;

  /** For the shards with these URLs. */
  Spool(Path parent, List<String> shards) {
    this.parent = parent;
    this.shards = shards;
  }

  long bytes() {
    return bytes;
  }

  long count(int shard) {
    return held.stream().filter(batch -> batch.shard == shard).count();
  }

  void add(Batch batch) throws IOException {
    Path file = Files.createTempFile(parent, "weft-clickhouse-", ".batch");
    held.add(new Held(file, batch.shard(), NO_CHECKPOINT));
    try (var out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
      batch.write(out);
    }
    measure();
  }

  /** Copies all batches into a checkpoint, whose completion releases those that had none. */
  void snapshot(long checkpoint, OutputStream state) throws IOException {
    held.replaceAll(b -> new Held(b.file, b.shard, Math.min(b.checkpoint, checkpoint)));
    DataOutputStream out = new DataOutputStream(state);
    FORMAT.writeHeader(out);
    out.writeInt(shards.size());
    for (String url : shards) {
      out.writeUTF(url);
    }
    out.writeInt(held.size());
    for (Held batch : held) {
      Files.copy(batch.file, out);
    }
  }

  /**
   * Hands over the batches of one subtask's {@link #snapshot}.
   *
   * @param keyed whether each key has its shard, so that none may be added
   */
  void replay(InputStream state, boolean keyed, ThrowingConsumer<Batch, IOException> send)
      throws IOException {
    DataInputStream in = new DataInputStream(state);
    FORMAT.readHeader(in);
    List<String> before = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      before.add(in.readUTF());
    }
    int count = in.readInt();
    if (keyed
        ? before.size() != shards.size() || hasMoved(before)
        : count > 0 && (before.size() > shards.size() || hasMoved(before))) {
      throw new IOException(
          "Cannot restore a job that wrote to %d shards with %d in 'url': changes would miss their rows. List the same shards in the same order, as in %s."
              .formatted(before.size(), shards.size(), String.join(", ", before)));
    }
    for (int i = 0; i < count; i++) {
      send.accept(Batch.read(in));
    }
  }

  /** Whether a server is in another place. A shard may get a new server. */
  private boolean hasMoved(List<String> before) {
    return before.stream()
        .anyMatch(url -> shards.contains(url) && shards.indexOf(url) != before.indexOf(url));
  }

  /** Hands over the batches of this checkpoint and of earlier ones, and forgets them. */
  void release(long checkpoint, ThrowingConsumer<Batch, IOException> send) throws IOException {
    while (!held.isEmpty() && held.get(0).checkpoint <= checkpoint) {
      Path file = held.get(0).file;
      try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
        send.accept(Batch.read(in));
      }
      Files.delete(file);
      held.remove(0);
      measure();
    }
  }

  private void measure() {
    bytes = held.stream().mapToLong(batch -> batch.file.toFile().length()).sum();
  }

  @Override
  public void close() throws IOException {
    for (Held batch : held) {
      Files.deleteIfExists(batch.file);
    }
  }
}
