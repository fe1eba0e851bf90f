package io.weft.lookup;

import io.weft.core.row.RowEncoder;
import io.weft.lookup.cache.CacheMode;
import io.weft.lookup.cache.CachePolicy;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * One subtask's asynchronous lookups, each answered when its timing allows: once the cache is
 * current enough, and after a miss, once the row has come. Nothing here blocks or has a thread of
 * its own.
 *
 * <p>Any thread may call it, as Flink's retries do. Answers complete on any thread.
 */
public final class TimelyLookup implements AutoCloseable {
  /** The arrival of a probe that has not waited anywhere else. */
  public static final long JUST_NOW = Long.MIN_VALUE;

  private final List<Lookup> lookups = new ArrayList<>();
  private final Lookup lookup;
  private final TaskThread task;
  private final RowEncoder probes;
  private final boolean latest;
  private final @Nullable Alignment alignment;
  private final @Nullable Parking parking;
  private boolean closed;

  /** Opens the lookups. With {@code idleAfter}, they are aligned with the probes' event times. */
  public TimelyLookup(LookupSpec spec, @Nullable Duration idleAfter, RuntimeContext context)
      throws IOException {
    CachePolicy policy = spec.cache().policy();

    task = new TaskThread(FlinkInternals.timersOf(context), this);
    probes =
        new RowEncoder(
            spec.probeType(), IntStream.range(0, spec.joinColumns().size()).boxed().toList());
    latest = policy.timing().latest();
    try {
      lookup = Lookup.open(spec, context);
      lookups.add(lookup);
      Waiting waiting = spec.waiting();
      parking =
          waiting == null
              ? null
              : new Parking(
                  waiting,
                  Objects.requireNonNullElse(open(waiting.uncached(), context), lookup),
                  open(waiting.keys(), context),
                  task,
                  context.getMetricGroup());
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
    boolean reloads = spec.isLocal() && !spec.cache().feed().followsChanges();

    alignment =
        idleAfter == null || policy.mode() == CacheMode.NONE
            ? null
            : new Alignment(lookup.cache, idleAfter, !reloads, task);
  }

  private @Nullable Lookup open(@Nullable LookupSpec spec, RuntimeContext context)
      throws IOException {
    if (spec == null) {
      return null;
    }
    lookups.add(Lookup.openUnmetered(spec, context));
    return lookups.getLast();
  }

  /** The matches of a probe that has no event time. */
  public CompletableFuture<List<RowData>> find(RowData probe) {
    return find(probe, Long.MIN_VALUE, JUST_NOW);
  }

  /**
   * The probe's matches. The probe may be reused once this returns.
   *
   * @param arrived the processing time from which its wait for a match counts
   */
  public synchronized CompletableFuture<List<RowData>> find(
      RowData probe, long eventTime, long arrived) {
    if (closed) {
      return new CompletableFuture<>();
    }
    CompletableFuture<Void> gate = alignment == null ? null : alignment.hold(eventTime);
    if (latest) {
      CompletableFuture<Void> refreshed = lookup.refreshed();
      gate = gate == null ? refreshed : CompletableFuture.allOf(gate, refreshed);
    }
    if (gate == null) {
      return look(probe, arrived);
    }
    RowData kept = probes.encode(probe).copy();
    long since = since(arrived);
    return gate.thenComposeAsync(open -> look(kept, since), task);
  }

  private CompletableFuture<List<RowData>> look(RowData probe, long arrived) {
    CompletableFuture<List<RowData>> found = lookup.findLater(probe);
    Parking lot = parking;
    if (lot == null
        || found.isCompletedExceptionally()
        || (found.isDone() && !found.join().isEmpty())
        || hasNull(probe)) {
      return found;
    }
    RowData kept = probes.encode(probe).copy();
    long since = since(arrived);
    return found.isDone()
        ? lot.park(kept, since)
        : found.thenCompose(rows ->
            rows.isEmpty() ? found.thenComposeAsync(none -> lot.park(kept, since), task) : found);
  }

  private long since(long arrived) {
    return arrived == JUST_NOW ? task.now() : arrived;
  }

  /** Such a probe will never match. */
  private static boolean hasNull(RowData probe) {
    return IntStream.range(0, probe.getArity()).anyMatch(probe::isNullAt);
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    // Not under the lock: closing waits for threads that may be asking for it.
    lookups.forEach(Lookup::close);
  }
}
