package io.weft.lookup.cache;

import io.weft.core.port.Commit;
import io.weft.core.port.KeyReader;
import io.weft.core.row.Key;
import io.weft.core.row.KeyFormat;
import io.weft.core.row.RowEncoder;
import io.weft.core.store.Workers;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads keys from the store in batches. A free lane takes from what is waiting, so a key goes at
 * once while all lanes are idle, and batches grow under load. A key is in one batch at a time, so a
 * later lookup of it never sees an older row. Callers bound how many keys wait.
 */
final class StoreReads implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StoreReads.class);
  private static final Duration LINGER = Duration.ofMillis(1);

  private final CacheSpec spec;
  private final Supplier<@Nullable Commit> commit;
  private final Runnable onFailure;
  private final LoadStats stats;
  private final Backlog backlog;
  private final List<Thread> threads = new ArrayList<>();
  private volatile boolean closed;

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
    this.backlog = new Backlog(spec.reader().sessions(), LINGER, System::nanoTime);
    for (int i = 0; i < spec.reader().sessions(); i++) {
      threads.add(Workers.start("weft-read " + spec.feed().name() + " #" + i, new Lane()::run));
    }
  }

  /** The future fails with {@link Closed} if these reads are closed first. */
  CompletableFuture<Answer> read(Probe probe) {
    CompletableFuture<Answer> answer = backlog.add(probe);
    if (closed) {
      abandon();
    }
    return answer;
  }

  @Override
  public void close() {
    closed = true;
    Workers.stop(threads);
    abandon();
  }

  private void abandon() {
    backlog.clear().forEach(request -> request.fail(new Closed()));
  }

  /** The read was not made, and another tier may take it. */
  static final class Closed extends CancellationException {
    private static final long serialVersionUID = 1L;

    Closed() {
      super("The lookup cache was closed.");
    }
  }

  private final class Lane {
    private final KeyFormat joinKey = spec.layout().joinKey();
    private final KeyFormat identity = spec.layout().shape().identity();
    private final RowEncoder encoder = spec.layout().shape().newEncoder();
    private final Key key = new Key();
    private KeyReader.@Nullable Session session;

    void run() {
      try {
        while (!closed) {
          Map<Key, Backlog.Request> batch = backlog.take();
          serve(batch);
          backlog.release(batch);
        }
      } catch (InterruptedException closing) {
        // Its batch is still out, where the closing thread finds it.
      } finally {
        IOUtils.closeQuietly(session);
      }
    }

    private void serve(Map<Key, Backlog.Request> batch) throws InterruptedException {
      for (int failures = 0; ; failures++) {
        try {
          long start = System.nanoTime();
          read(batch);
          stats.succeeded(start);
          backlog.complete(batch);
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
            batch.values().forEach(request -> request.fail(cause));
            return;
          }
          LOG.warn("Cannot look up keys in {}. Trying again.", spec.feed().name(), failure);
          onFailure.run();
          Thread.sleep(Refresher.backoff(failures).toMillis());
        }
      }
    }

    private void read(Map<Key, Backlog.Request> batch) throws IOException {
      List<RowData> keys = new ArrayList<>(batch.size());
      batch.forEach((asked, request) -> {
        request.rows = new Answer.Builder(asked);
        keys.add(request.values);
      });
      if (session == null) {
        session = spec.reader().open(spec.layout().keyColumns());
      }
      session.read(
          keys,
          commit.get(),
          row -> {
            Backlog.Request request = joinKey.encode(row, key) ? batch.get(key) : null;
            if (request != null) {
              identity.encode(row, key);
              BinaryRowData stored = encoder.encode(row);
              request.rows.add(key.hash(), RowEncoder.bytesOf(stored), stored.getSizeInBytes());
            }
          });
    }
  }
}
