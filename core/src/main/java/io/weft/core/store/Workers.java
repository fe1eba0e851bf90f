package io.weft.core.store;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.function.ThrowingConsumer;

/** Runs work on threads that do not outlive the call. */
public final class Workers {
  private Workers() {}

  /**
   * Runs {@code work} once for each number below {@code count}, side by side. The first failure, or
   * an interrupt of the caller, interrupts the rest and is thrown when they have ended.
   */
  public static void run(int count, ThrowingConsumer<Integer, IOException> work)
      throws IOException {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    AtomicInteger running = new AtomicInteger(count);
    List<Thread> threads = new ArrayList<>();
    try {
      for (int i = 0; i < count; i++) {
        int number = i;
        Runnable task =
            () -> {
              try {
                work.accept(number);
                if (running.decrementAndGet() == 0) {
                  done.complete(true);
                }
              } catch (Throwable failure) {
                done.completeExceptionally(failure);
              }
            };
        threads.add(start(Thread.currentThread().getName() + " #" + number, task));
      }
      if (count > 0) {
        done.get();
      }
    } catch (InterruptedException e) {
      throw interrupted();
    } catch (ExecutionException e) {
      ExceptionUtils.rethrowIOException(ExceptionUtils.stripExecutionException(e));
    } finally {
      stop(threads);
    }
  }

  /** Starts a daemon thread, which has the caller's context class loader. */
  public static Thread start(String name, Runnable task) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** Interrupts threads until they have ended, in case a library swallows an interrupt. */
  public static void stop(List<Thread> threads) {
    boolean interrupted = false;
    while (threads.stream().anyMatch(Thread::isAlive)) {
      threads.forEach(Thread::interrupt);
      try {
        threads.stream().filter(Thread::isAlive).findFirst().orElse(threads.get(0)).join(100);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** What to throw for an {@link InterruptedException}. The thread stays interrupted. */
  public static InterruptedIOException interrupted() {
    Thread.currentThread().interrupt();
    return new InterruptedIOException();
  }

  public static void checkInterrupt() throws InterruptedIOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException();
    }
  }
}
