package io.weft.sink;

import io.weft.core.port.Patch;
import io.weft.core.port.PatchWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * One session's share of a subtask's keys. The task fills one buffer while the lane's thread writes
 * the other, and they swap as soon as the session is free. So a lone patch goes at once, batches
 * grow under load, and a key is in at most one batch that the store has not acknowledged.
 */
final class Lane {
  private final PatchWriter.Session session;
  private final WriteMetrics metrics;
  private final int maxKeys;

  // Guarded by this.
  private MergeBuffer filling;
  private boolean writing;
  private @Nullable Throwable failure;

  /** The lane's thread's own. */
  private MergeBuffer spare;

  Lane(WriteMetrics metrics, PatchWriter.Session session, int bytes, int maxKeys) {
    this.session = session;
    this.metrics = metrics;
    this.maxKeys = maxKeys;
    filling = metrics.newBuffer(bytes / 2);
    spare = metrics.newBuffer(bytes / 2);
  }

  /** Waits while the buffer is full, which is the sink's back-pressure. */
  synchronized void add(Patch patch) throws IOException, InterruptedException {
    while (filling.isFullFor(patch) || filling.holds(maxKeys)) {
      checkRunning();
      wait();
    }
    if (!writing && filling.isEmpty()) {
      notifyAll();
    }
    filling.add(patch);
  }

  /** Waits until the store has all that was added. */
  synchronized void drain() throws IOException, InterruptedException {
    while (writing || !filling.isEmpty()) {
      checkRunning();
      wait();
    }
  }

  private void checkRunning() throws IOException {
    if (failure != null) {
      ExceptionUtils.rethrowIOException(failure);
    }
  }

  /** Writes batches until the thread is interrupted, or one fails. */
  void run(Consumer<Throwable> onFailure) {
    try {
      while (true) {
        swap();
        metrics.timeFlush(spare, this::write);
      }
    } catch (Throwable e) {
      synchronized (this) {
        failure = e;
        notifyAll();
      }
      onFailure.accept(e);
    }
  }

  private void write() throws IOException {
    List<Patch> batch = new ArrayList<>();
    spare.flush(batch::add);
    session.write(batch);
  }

  private synchronized void swap() throws InterruptedException {
    writing = false;
    notifyAll();
    while (filling.isEmpty()) {
      wait();
    }
    MergeBuffer full = filling;
    filling = spare;
    spare = full;
    writing = true;
    notifyAll();
  }
}
