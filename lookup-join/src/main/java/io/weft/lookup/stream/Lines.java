package io.weft.lookup.stream;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** The facts that wait in one subtask, in a line for each identity. On the task's thread. */
final class Lines<F> implements AutoCloseable {
  /** What the waiting facts of a TaskManager may take together. */
  static final long HEAP_SHARE = Runtime.getRuntime().maxMemory() / 4;

  private static final AtomicLong HEAP_USED = new AtomicLong();

  /** A fact's line, its probe, and the futures that wait for its answer. */
  private static final int FACT_OVERHEAD = 640;

  /** As objects, a fact takes about this many times its serialized size. */
  private static final int EXPANSION = 2;

  /** One fact in this many is weighed, and stands for those that follow. */
  private static final int FACTS_PER_SAMPLE = 16;

  private final TypeSerializer<F> serializer;
  private final int mostFacts;
  private final long mostBytes;
  private final Map<Object, Queue<Held<F>>> byIdentity = new LinkedHashMap<>();

  /** How many facts came under each watermark. */
  private final NavigableMap<Long, Integer> watermarks = new TreeMap<>();

  private int count;
  private long added;
  private long bytes;
  private long bytesPerFact;

  /**
   * @param watermark the input's when the fact came
   * @param arrived the processing time at which it did
   */
  record Held<F>(StreamRecord<F> fact, long watermark, long arrived, long bytes) {}

  Lines(TypeSerializer<F> serializer, int mostFacts, long mostBytes) {
    this.serializer = serializer;
    this.mostFacts = mostFacts;
    this.mostBytes = mostBytes;
  }

  /** Adds a copy of the fact, and returns whether it is the first in its line. */
  boolean add(Object identity, StreamRecord<F> fact, long watermark, long arrived)
      throws IOException {
    if (added++ % FACTS_PER_SAMPLE == 0) {
      DataOutputSerializer sample = new DataOutputSerializer(256);
      serializer.serialize(fact.getValue(), sample);
      bytesPerFact = FACT_OVERHEAD + (long) EXPANSION * sample.length();
    }
    Queue<Held<F>> line = byIdentity.computeIfAbsent(identity, _ -> new ArrayDeque<>(2));
    line.add(
        new Held<>(fact.copy(serializer.copy(fact.getValue())), watermark, arrived, bytesPerFact));
    watermarks.merge(watermark, 1, Integer::sum);
    count++;
    account(bytesPerFact);
    return line.size() == 1;
  }

  /** Null if no fact of this identity waits. */
  @Nullable Held<F> first(Object identity) {
    Queue<Held<F>> line = byIdentity.get(identity);
    return line == null ? null : line.element();
  }

  void removeFirst(Object identity) {
    Queue<Held<F>> line = Objects.requireNonNull(byIdentity.get(identity));
    Held<F> gone = line.remove();
    if (line.isEmpty()) {
      byIdentity.remove(identity);
    }
    watermarks.computeIfPresent(gone.watermark, (_, facts) -> facts == 1 ? null : facts - 1);
    count--;
    account(-gone.bytes);
  }

  private void account(long change) {
    bytes += change;
    HEAP_USED.addAndGet(change);
  }

  boolean isEmpty() {
    return count == 0;
  }

  /**
   * Whether the subtask must wait for a fact to leave. Under a full heap it may keep a small share,
   * so that other subtasks cannot starve it.
   */
  boolean isFull() {
    return count >= mostFacts || (bytes > mostBytes / 64 && HEAP_USED.get() > mostBytes);
  }

  /** The highest watermark that passes none of the facts, given the input's. */
  long allowedWatermark(long input) {
    return watermarks.isEmpty() ? input : watermarks.firstKey();
  }

  void storeIn(HeldFacts<F> state) throws Exception {
    state.store(byIdentity, Held::fact);
  }

  @Override
  public void close() {
    account(-bytes);
  }
}
