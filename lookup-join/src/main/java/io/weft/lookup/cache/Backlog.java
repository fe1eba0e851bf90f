package io.weft.lookup.cache;

import io.weft.core.row.Key;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.apache.flink.table.data.RowData;

/**
 * The keys that wait to be read, in the order in which they were first asked for. Any reader takes
 * its share of them, but none that another is still reading. So the reads of one key never overlap,
 * and each starts after its lookups were made.
 */
final class Backlog {
  private static final int MAX_BATCH = 10_000;

  /** Below this, a further statement costs more than it gains by running beside the first. */
  private static final int LEAST_SHARE = 50;

  /** A single reader waits for more keys at most this part of the time of its last read. */
  private static final int PATIENCE_DIVISOR = 8;

  private final int readers;
  private final long lingerNanos;
  private final LongSupplier nanos;
  private final Lock lock = new ReentrantLock();
  private final Condition work = lock.newCondition();

  // Guarded by the lock. A batch's map does not change while it is out.
  private Map<Key, Request> waiting = new LinkedHashMap<>();
  private final List<Map<Key, Request>> out = new ArrayList<>();
  private long takenNanos;

  /** For a single reader: how many keys it hopes for before it reads again, and until when. */
  private int hopedFor;

  private long hopedUntil;

  /** Whether a reader will look again soon, so that a new key need not wake one. */
  private boolean lingering;

  /** A key's lookups, which share one read. Once taken, it is its reader's own. */
  static final class Request {
    final RowData values;
    Answer.Builder rows;

    private final List<CompletableFuture<Answer>> lookups = new ArrayList<>(1);

    private Request(Probe probe) {
      this.values = Objects.requireNonNull(probe.values());
      this.rows = new Answer.Builder(probe.key());
    }

    private void complete() {
      Answer answer = rows.build();
      lookups.forEach(lookup -> lookup.complete(answer));
    }

    /** Fails the lookups that have no answer yet. */
    void fail(Throwable cause) {
      lookups.forEach(lookup -> lookup.completeExceptionally(cause));
    }
  }

  /**
   * @param linger how long a read that has just begun holds back a few further keys
   */
  Backlog(int readers, Duration linger, LongSupplier nanos) {
    this.nanos = nanos;
    this.readers = readers;
    this.lingerNanos = linger.toNanos();
  }

  CompletableFuture<Answer> add(Probe probe) {
    lock.lock();
    try {
      Request request = waiting.get(probe.key());
      if (request == null) {
        request = new Request(probe);
        waiting.put(probe.key(), request);
        if (!lingering || waiting.size() >= enough()) {
          work.signal();
        }
      }
      CompletableFuture<Answer> lookup = new CompletableFuture<>();
      request.lookups.add(lookup);
      return lookup;
    } finally {
      lock.unlock();
    }
  }

  /** Waits for keys that are due. The caller must take again after it has released. */
  Map<Key, Request> take() throws InterruptedException {
    lock.lock();
    try {
      while (true) {
        long early = nanosUntilDue();
        if (early <= 0) {
          Map<Key, Request> batch = takeShare();
          if (!batch.isEmpty()) {
            return batch;
          }
        }
        if (early > 0 && !lingering) {
          linger(early);
        } else {
          work.await();
        }
      }
    } finally {
      lock.unlock();
    }
  }

  /**
   * A few keys wait for a read that has just begun. A near store answers within that time, and they
   * then share one statement, where each would have woken a thread here and a process there.
   *
   * <p>A single reader waits briefly for the keys that replace those it has just answered. Or else
   * the lookups in flight would stay split into two batches, each at the full price of a read.
   */
  private long nanosUntilDue() {
    return waiting.size() >= enough()
        ? 0
        : (out.isEmpty() ? hopedUntil : takenNanos + lingerNanos) - nanos.getAsLong();
  }

  /** So many keys are read at once. */
  private int enough() {
    return out.isEmpty() ? hopedFor : LEAST_SHARE;
  }

  @SuppressWarnings("WaitNotInLoop") // The caller loops.
  private void linger(long time) throws InterruptedException {
    lingering = true;
    try {
      work.awaitNanos(time);
    } finally {
      lingering = false;
    }
  }

  private Map<Key, Request> takeShare() {
    int share = share();
    Map<Key, Request> batch = waiting;
    waiting = new LinkedHashMap<>(2 * Math.min(batch.size(), MAX_BATCH));
    int kept = 0;
    for (Iterator<Map.Entry<Key, Request>> all = batch.entrySet().iterator(); all.hasNext(); ) {
      Map.Entry<Key, Request> entry = all.next();
      if (kept == share || isOut(entry.getKey())) {
        waiting.put(entry.getKey(), entry.getValue());
        all.remove();
      } else {
        kept++;
      }
    }
    if (kept > 0) {
      out.add(batch);
      takenNanos = nanos.getAsLong();
    }
    if (kept == share) {
      work.signal();
    }
    return batch;
  }

  /** Batches of one size keep the store at work on one while the task takes in another. */
  private int share() {
    int keys = waiting.size();
    for (Map<Key, Request> batch : out) {
      keys += batch.size();
    }
    return Math.min(MAX_BATCH, Math.max(LEAST_SHARE, (keys + readers - 1) / readers));
  }

  private boolean isOut(Key key) {
    for (Map<Key, Request> batch : out) {
      if (batch.containsKey(key)) {
        return true;
      }
    }
    return false;
  }

  /** Answers a batch that has been read. */
  void complete(Map<Key, Request> batch) {
    if (readers == 1) {
      lock.lock();
      try {
        long now = nanos.getAsLong();
        hopedFor = Math.min(MAX_BATCH, batch.size() + waiting.size());
        hopedUntil = now + (now - takenNanos) / PATIENCE_DIVISOR;
      } finally {
        lock.unlock();
      }
    }
    batch.values().forEach(Request::complete);
  }

  /** Lets the keys of a batch that has been answered be read again. */
  @SuppressWarnings("ReferenceEquality") // Equal batches can be out at once.
  void release(Map<Key, Request> batch) {
    lock.lock();
    try {
      out.removeIf(other -> other == batch);
    } finally {
      lock.unlock();
    }
  }

  /** Removes all requests, also those of the batches that are out. */
  List<Request> clear() {
    lock.lock();
    try {
      List<Request> all = new ArrayList<>();
      out.forEach(batch -> all.addAll(batch.values()));
      all.addAll(waiting.values());
      out.clear();
      waiting.clear();
      return all;
    } finally {
      lock.unlock();
    }
  }
}
