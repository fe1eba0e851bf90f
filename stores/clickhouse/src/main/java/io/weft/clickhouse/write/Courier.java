package io.weft.clickhouse.write;

import io.weft.core.metric.Readings;
import io.weft.core.store.Workers;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Sends one batch at a time on a thread of its own, so that the task can fill the next. */
final class Courier implements AutoCloseable {
  private final List<Destination> destinations;
  private final AtomicLong rows = new AtomicLong();
  private final AtomicLong bytes = new AtomicLong();
  private @Nullable Thread thread;
  private volatile @Nullable Throwable failure;

  Courier(List<Destination> destinations, Readings readings) {
    this.destinations = destinations;
    readings.counter("numRecordsSend", rows::get);
    readings.counter("numBytesSend", bytes::get);
    readings.counter(
        "numRetries", () -> destinations.stream().mapToLong(d -> d.link().retries()).sum());
  }

  /** Starts on a batch once the one before is in its table. */
  void send(Batch batch) throws IOException {
    await();
    thread = Workers.start("weft-clickhouse " + batch.token(), () -> deliver(batch));
  }

  private void deliver(Batch batch) {
    try {
      destinations.get(batch.shard()).send(batch);
      rows.addAndGet(batch.rows());
      bytes.addAndGet(batch.body().length);
    } catch (Throwable e) {
      failure = e;
    }
  }

  /** Returns when every batch is in its table. */
  void await() throws IOException {
    if (thread != null) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        throw Workers.interrupted();
      }
    }
    check();
  }

  /** Throws if a batch has failed. */
  void check() throws IOException {
    if (failure != null) {
      ExceptionUtils.rethrowIOException(failure);
    }
  }

  @Override
  public void close() {
    List<Thread> running = Stream.ofNullable(thread).toList();
    // An interrupt stops the retries, and closing stops a request.
    running.forEach(Thread::interrupt);
    destinations.forEach(Destination::close);
    Workers.stop(running);
  }
}
