package io.weft.lookup.cache;

import io.weft.core.port.Commit;
import io.weft.core.port.KeyReader;
import io.weft.core.row.Key;
import io.weft.core.row.KeyFormat;
import io.weft.core.row.RowEncoder;
import io.weft.core.store.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads keys from the store in batches. A free lane takes whatever is waiting, so a lone key goes
 * at once and batches grow under load. A key always takes the same lane, so a later lookup of it
 * never sees an older row. Callers bound how many keys wait.
 */
final class StoreReads implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StoreReads.class);
  private static final int MAX_BATCH = 10_000;

  private final CacheSpec spec;
  private final Supplier<@Nullable Commit> commit;
  private final Runnable onFailure;
  private final LoadStats stats;
  private final List<Lane> lanes = new ArrayList<>();
  private final List<Thread> threads = new ArrayList<>();
  private volatile boolean closed;

  private record Request(Probe probe, CompletableFuture<Answer> answer) {}

  /**
   * @param commit what to read at; asked after a batch has been taken
   * @param onFailure runs before a read is tried again, as its commit may be gone
   */
  StoreReads(
      CacheSpec spec, Supplier<@Nullable Commit> commit, Runnable onFailure, LoadStats stats) {
    this.onFailure = onFailure;
    this.spec = spec;
    this.commit = commit;
    this.stats = stats;
    for (int i = 0; i < spec.reader().sessions(); i++) {
      Lane lane = new Lane();
      lanes.add(lane);
      threads.add(Workers.start("weft-read " + spec.feed().name() + " #" + i, lane::run));
    }
  }

  /** The future fails with {@link Closed} if these reads are closed first. */
  CompletableFuture<Answer> read(Probe probe) {
    Request request = new Request(probe, new CompletableFuture<>());
    Lane lane = lanes.get(Math.floorMod(probe.hashCode(), lanes.size()));
    lane.waiting.add(request);
    if (closed) {
      lane.abandon();
    }
    return request.answer;
  }

  @Override
  public void close() {
    closed = true;
    Workers.stop(threads);
    lanes.forEach(Lane::abandon);
  }

  /** The read was not made, and another tier may take it. */
  static final class Closed extends CancellationException {
    private static final long serialVersionUID = 1L;

    Closed() {
      super("The lookup cache was closed.");
    }
  }

  private final class Lane {
    private final BlockingQueue<Request> waiting = new LinkedBlockingQueue<>();
    private final KeyFormat joinKey = spec.layout().joinKey();
    private final KeyFormat identity = spec.layout().shape().identity();
    private final RowEncoder encoder = spec.layout().shape().newEncoder();
    private final Key key = new Key();
    private KeyReader.@Nullable Session session;

    void run() {
      List<Request> batch = new ArrayList<>();
      try {
        while (!closed) {
          batch.add(waiting.take());
          waiting.drainTo(batch, MAX_BATCH - 1);
          serve(batch);
          batch.clear();
        }
      } catch (InterruptedException closing) {
        waiting.addAll(batch);
      } finally {
        IOUtils.closeQuietly(session);
      }
    }

    void abandon() {
      for (Request request = waiting.poll(); request != null; request = waiting.poll()) {
        request.answer.completeExceptionally(new Closed());
      }
    }

    private void serve(List<Request> batch) throws InterruptedException {
      for (int failures = 0; ; failures++) {
        try {
          long start = System.nanoTime();
          Map<Key, Answer.Builder> answers = read(batch);
          stats.succeeded(start);
          for (Request request : batch) {
            request.answer.complete(
                Objects.requireNonNull(answers.get(request.probe.key())).build());
          }
          return;
        } catch (Throwable failure) {
          if (closed) {
            throw new InterruptedException();
          }
          stats.failed();
          IOUtils.closeQuietly(session);
          session = null;
          if (failures >= spec.policy().maxRetries() || failure instanceof Error) {
            IOException cause =
                new IOException(
                    "Cannot look up keys in " + spec.feed().name() + ": " + failure.getMessage(),
                    failure);
            batch.forEach(request -> request.answer.completeExceptionally(cause));
            return;
          }
          LOG.warn("Cannot look up keys in {}. Trying again.", spec.feed().name(), failure);
          onFailure.run();
          Thread.sleep(Refresher.backoff(failures).toMillis());
        }
      }
    }

    private Map<Key, Answer.Builder> read(List<Request> batch) throws IOException {
      Map<Key, Answer.Builder> answers = new HashMap<>(2 * batch.size());
      List<RowData> keys = new ArrayList<>(batch.size());
      for (Request request : batch) {
        if (answers.putIfAbsent(request.probe.key(), new Answer.Builder()) == null) {
          keys.add(Objects.requireNonNull(request.probe.values()));
        }
      }
      if (session == null) {
        session = spec.reader().open(spec.layout().keyColumns());
      }
      session.read(
          keys,
          commit.get(),
          row -> {
            Answer.Builder answer = joinKey.encode(row, key) ? answers.get(key) : null;
            if (answer != null) {
              identity.encode(row, key);
              BinaryRowData stored = encoder.encode(row);
              answer.add(key.hash(), RowEncoder.bytesOf(stored), stored.getSizeInBytes());
            }
          });
      return answers;
    }
  }
}
