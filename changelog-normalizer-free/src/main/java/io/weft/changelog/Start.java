package io.weft.changelog;

import io.weft.core.port.ChangeLog;
import io.weft.core.store.Workers;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts a log, and has it undo that if no checkpoint comes to hold the result. Thread-safe. */
final class Start<P> {
  private static final Logger LOG = LoggerFactory.getLogger(Start.class);

  private final ChangeLog<P> log;

  /** Checkpoints that hold the result and may have completed. */
  private final Set<Long> checkpoints = new HashSet<>();

  /** The result, until it is known to be kept or has been abandoned. */
  private @Nullable List<P> started;

  private boolean closed;

  Start(ChangeLog<P> log) {
    this.log = log;
  }

  List<P> run(ChangeLog.Readers readers) throws IOException {
    List<P> positions = log.start(readers);
    synchronized (this) {
      started = positions;
      if (closed) {
        close();
      }
    }
    return positions;
  }

  synchronized void keepFor(long checkpoint) {
    if (started != null) {
      checkpoints.add(checkpoint);
    }
  }

  synchronized void aborted(long checkpoint) {
    checkpoints.remove(checkpoint);
  }

  synchronized void completed(long checkpoint) {
    if (checkpoints.contains(checkpoint)) {
      started = null;
    }
  }

  synchronized void close() {
    closed = true;
    List<P> positions = started;
    started = null;
    if (positions != null && checkpoints.isEmpty()) {
      // On a thread of its own, as Flink interrupts those of a coordinator that closes.
      CompletableFuture.runAsync(
              () -> abandon(positions), task -> Workers.start("weft-abandon " + log.name(), task))
          .join();
    }
  }

  private void abandon(List<P> positions) {
    try {
      log.abandon(positions);
    } catch (IOException e) {
      LOG.warn("Cannot clean up after the changelog of {}.", log.name(), e);
    }
  }
}
