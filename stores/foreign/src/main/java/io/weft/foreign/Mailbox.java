package io.weft.foreign;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Calls that any thread may post, and that one thread runs. */
final class Mailbox implements AutoCloseable {
  private final BlockingQueue<Runnable> calls = new LinkedBlockingQueue<>();
  private @Nullable ScheduledExecutorService timer;

  void post(Runnable call) {
    calls.add(call);
  }

  void postRepeatedly(Runnable call, long delayMillis, long periodMillis) {
    if (timer == null) {
      timer = Executors.newSingleThreadScheduledExecutor();
    }
    var _ =
        timer.scheduleAtFixedRate(
            () -> post(call), delayMillis, periodMillis, TimeUnit.MILLISECONDS);
  }

  void runPosted() {
    for (Runnable call = calls.poll(); call != null; call = calls.poll()) {
      call.run();
    }
  }

  void awaitAndRunOne() throws InterruptedException {
    calls.take().run();
  }

  @Override
  public void close() {
    if (timer != null) {
      timer.shutdownNow();
    }
  }
}
