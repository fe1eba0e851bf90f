package io.weft.bench;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.management.JMException;
import javax.management.ObjectName;
import org.slf4j.LoggerFactory;

/** Samples memory and disk from its creation until it is closed. */
final class Footprint implements AutoCloseable {
  /**
   * The highest growth since the start, in bytes; NaN where it was not measured.
   *
   * @param heap live objects, which only a full collection reveals
   * @param resident the process's resident set, on Linux. The heap is resident from the start, so
   *     this is native memory and mapped pages.
   * @param mapped the resident pages of mapped files, which the system can take back
   * @param process the whole resident set, and not its growth
   */
  record Peak(double heap, double resident, double mapped, double disk, double process) {}

  private static final long PERIOD_MILLIS = 250;
  private static final long SETTLED_BYTES = 1 << 20;
  private static final String RESIDENT = "VmRSS:";
  private static final String MAPPED = "RssFile:";

  private final CountDownLatch stop = new CountDownLatch(1);
  private final CompletableFuture<Peak> peak;

  /** With {@code collect} it measures the heap too, which spoils the run's time. */
  Footprint(Path directory, boolean collect) {
    // Also leaves none of the previous contender's garbage for this one to collect.
    double heap = collect ? settledHeap() : liveHeap();
    trimNativeHeap();
    Peak start = new Peak(collect ? heap : Double.NaN, status(RESIDENT), status(MAPPED), 0, 0);
    peak =
        CompletableFuture.supplyAsync(
            () -> watch(directory.toFile(), start), task -> new Thread(task, "footprint").start());
  }

  private Peak watch(File directory, Peak start) {
    double heap = start.heap();
    double resident = start.resident();
    double mapped = start.mapped();
    double disk = 0;
    long pause = PERIOD_MILLIS;
    boolean stopped;
    do {
      stopped = stopsWithin(pause);
      long began = System.nanoTime();
      if (!Double.isNaN(heap)) {
        heap = Math.max(heap, liveHeap());
      }
      resident = Math.max(resident, status(RESIDENT));
      mapped = Math.max(mapped, status(MAPPED));
      disk = Math.max(disk, (double) size(directory));
      // However slow a collection is, the job keeps most of the time.
      pause = Math.max(PERIOD_MILLIS, 3 * TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began));
    } while (!stopped);
    return new Peak(
        heap - start.heap(), resident - start.resident(), mapped - start.mapped(), disk, resident);
  }

  private boolean stopsWithin(long millis) {
    try {
      return stop.await(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return true;
    }
  }

  Peak peak() {
    return peak.join();
  }

  @Override
  public void close() {
    stop.countDown();
    peak.join();
  }

  /**
   * The live heap once it has stopped falling. A job's objects outlive it for a moment, and counted
   * into the next job's start they would hide as much of its growth.
   */
  static double settledHeap() {
    double earlier;
    double heap = liveHeap();
    do {
      earlier = heap;
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(PERIOD_MILLIS));
      heap = liveHeap();
    } while (earlier - heap > SETTLED_BYTES);
    return heap;
  }

  private static double liveHeap() {
    System.gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .map(MemoryPoolMXBean::getCollectionUsage)
        .mapToLong(usage -> usage.getUsed())
        .sum();
  }

  /** The allocator keeps what an earlier run freed, which would hide the next one's growth. */
  private static void trimNativeHeap() {
    try {
      ManagementFactory.getPlatformMBeanServer()
          .invoke(
              new ObjectName("com.sun.management:type=DiagnosticCommand"),
              "systemTrimNativeHeap",
              null,
              null);
    } catch (JMException e) {
      LoggerFactory.getLogger(Footprint.class).info("This JVM cannot trim its native heap.", e);
    }
  }

  private static double status(String field) {
    try {
      return Files.readAllLines(Path.of("/proc/self/status")).stream()
          .filter(line -> line.startsWith(field))
          .mapToDouble(line -> 1024.0 * Long.parseLong(line.replaceAll("\\D", "")))
          .findFirst()
          .orElse(Double.NaN);
    } catch (IOException notLinux) {
      return Double.NaN;
    }
  }

  /** Through {@link File}, for which a file that vanishes meanwhile is simply empty. */
  private static long size(File file) {
    File[] children = file.listFiles();
    return children == null
        ? file.length()
        : Arrays.stream(children).mapToLong(Footprint::size).sum();
  }
}
