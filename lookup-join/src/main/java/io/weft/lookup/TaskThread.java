package io.weft.lookup;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;

/**
 * Runs work on a task's own thread, under a lock, by way of the task's timers. What it throws fails
 * the task.
 */
final class TaskThread implements Executor {
  private static final long TICK_MILLIS = 50;

  private final ProcessingTimeService timers;
  private final Object lock;
  private final Queue<Runnable> queue = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean scheduled = new AtomicBoolean();

  TaskThread(ProcessingTimeService timers, Object lock) {
    this.timers = timers;
    this.lock = lock;
  }

  long now() {
    return timers.getCurrentProcessingTime();
  }

  /** Any thread may call this. Work that comes together shares one timer. */
  @Override
  public void execute(Runnable work) {
    queue.add(work);
    if (scheduled.compareAndSet(false, true)) {
      after(-1, this::drain);
    }
  }

  private void drain() {
    scheduled.set(false);
    for (Runnable work = queue.poll(); work != null; work = queue.poll()) {
      work.run();
    }
  }

  /**
   * Returns what starts a ticker, unless it runs already. It then ticks for as long as {@code tick}
   * returns true.
   */
  Runnable ticker(BooleanSupplier tick) {
    return new Runnable() {
      private boolean running;

      @Override
      public void run() {
        if (!running) {
          running = true;
          after(TICK_MILLIS, this::fire);
        }
      }

      private void fire() {
        running = false;
        if (tick.getAsBoolean()) {
          run();
        }
      }
    };
  }

  private void after(long millis, Runnable work) {
    var _ =
        timers.registerTimer(
            now() + millis,
            time -> {
              synchronized (lock) {
                work.run();
              }
            });
  }
}
