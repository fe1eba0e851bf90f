package io.weft.changelog;

import io.weft.core.store.Workers;
import java.io.InterruptedIOException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Carries work from reading threads to the task's thread, and makes them wait while it is behind.
 */
final class Handover<T> {
  private final BlockingQueue<T> queue;

  /** Guarded by this. */
  private CompletableFuture<Void> available = new CompletableFuture<>();

  Handover(int capacity) {
    queue = new ArrayBlockingQueue<>(capacity);
  }

  void put(T item) throws InterruptedIOException {
    try {
      queue.put(item);
    } catch (InterruptedException e) {
      throw Workers.interrupted();
    }
    wake();
  }

  /** Has the task poll again. */
  void wake() {
    available().complete(null);
  }

  synchronized CompletableFuture<Void> available() {
    return available;
  }

  synchronized @Nullable T poll() {
    T item = queue.poll();
    if (item == null && available.isDone()) {
      available = new CompletableFuture<>();
    }
    return item;
  }
}
