package io.weft.lookup.cache;

import io.weft.core.row.Key;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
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

  private final int readers;

  // Guarded by this. A batch's map does not change while it is out.
  private Map<Key, Request> waiting = new LinkedHashMap<>();
  private final List<Map<Key, Request>> out = new ArrayList<>();

  /** A key's lookups, which share one read. Once taken, it is its reader's own. */
  static final class Request {
    final RowData values;
    Answer.Builder rows;

    private final List<CompletableFuture<Answer>> lookups = new ArrayList<>(1);

    private Request(Probe probe) {
      this.values = Objects.requireNonNull(probe.values());
      this.rows = new Answer.Builder(probe.key());
    }

    void complete() {
      Answer answer = rows.build();
      lookups.forEach(lookup -> lookup.complete(answer));
    }

    /** Fails the lookups that have no answer yet. */
    void fail(Throwable cause) {
      lookups.forEach(lookup -> lookup.completeExceptionally(cause));
    }
  }

  Backlog(int readers) {
    this.readers = readers;
  }

  synchronized CompletableFuture<Answer> add(Probe probe) {
    Request request = waiting.get(probe.key());
    if (request == null) {
      request = new Request(probe);
      waiting.put(probe.key(), request);
      notify();
    }
    CompletableFuture<Answer> lookup = new CompletableFuture<>();
    request.lookups.add(lookup);
    return lookup;
  }

  /** Waits for one key, and never for more. The caller must take again after it has released. */
  synchronized Map<Key, Request> take() throws InterruptedException {
    while (true) {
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
        if (kept == share) {
          notify();
        }
        return batch;
      }
      wait();
    }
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

  /** Lets the keys of a batch that has been answered be read again. */
  @SuppressWarnings("ReferenceEquality") // Equal batches can be out at once.
  synchronized void release(Map<Key, Request> batch) {
    out.removeIf(other -> other == batch);
  }

  /** Removes all requests, also those of the batches that are out. */
  synchronized List<Request> clear() {
    List<Request> all = new ArrayList<>();
    out.forEach(batch -> all.addAll(batch.values()));
    all.addAll(waiting.values());
    out.clear();
    waiting.clear();
    return all;
  }
}
