package io.weft.core.feed;

import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts a load's rows, logs now and then, and estimates the whole from the part. Thread-safe. */
final class Progress {
  private static final Logger LOG = LoggerFactory.getLogger(Progress.class);
  private static final long LOG_EVERY_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final String name;
  private final long start = System.nanoTime();
  private long estimatedRows;
  private long lastLog = start;
  private long read;
  private long kept;
  private long bytes;

  Progress(String name, long estimatedRows) {
    this.name = name;
    this.estimatedRows = estimatedRows;
  }

  synchronized void add(int rowsRead, int rowsKept, long bytesKept) {
    read += rowsRead;
    kept += rowsKept;
    bytes += bytesKept;
    long now = System.nanoTime();
    if (now - lastLog >= LOG_EVERY_NANOS) {
      lastLog = now;
      LOG.info("Loading {}: {} of about {} rows after {} s.", name, read, estimatedRows, seconds());
    }
  }

  synchronized void finishReading() {
    estimatedRows = read;
    LOG.info("Read {} rows of {} in {} s. Indexing them.", read, name, seconds());
  }

  synchronized long rowsRead() {
    return read;
  }

  /** How many rows the whole load would keep. */
  synchronized long expectedRows() {
    return read == 0
        ? estimatedRows
        : (long) ((double) kept / read * Math.max(read, estimatedRows));
  }

  synchronized double bytesPerRow() {
    return (double) bytes / Math.max(1, kept);
  }

  private long seconds() {
    return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
  }
}
