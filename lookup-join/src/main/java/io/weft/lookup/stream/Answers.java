package io.weft.lookup.stream;

import io.weft.core.row.PackedRows;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.KeyContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The rows that each live fact was joined with, in keyed state, behind a write-back cache that is
 * empty at every barrier. An insert costs the state one write, and an update that meets the same
 * rows one read.
 */
final class Answers {
  private static final long CACHE_BYTES = 16 << 20;
  private static final int BYTES_PER_ENTRY = 160;

  private final ValueState<byte[]> state;
  private final KeyContext keys;
  private final int arity;
  private final long cacheBytes;

  /** Under a retention each change must be written, since that starts its time anew. */
  private final boolean expires;

  private final Map<Object, Entry> cache = new LinkedHashMap<>();
  private long bytes;

  private static final class Entry {
    /** Whether {@link #stored} is known. */
    boolean read;

    byte @Nullable [] stored;
    byte @Nullable [] current;
  }

  Answers(
      StateInitializationContext context,
      KeyContext keys,
      boolean onHeap,
      List<RowType.RowField> columns,
      @Nullable Duration retention)
      throws Exception {
    checkSame(columns, context.getOperatorStateStore());
    ValueStateDescriptor<byte[]> descriptor =
        new ValueStateDescriptor<>("answers", BytePrimitiveArraySerializer.INSTANCE);
    if (retention != null) {
      descriptor.enableTimeToLive(StateTtlConfig.newBuilder(retention).build());
    }
    this.state = context.getKeyedStateStore().getState(descriptor);
    this.keys = keys;
    this.arity = columns.size();
    // State on the heap is as quick as the cache, which then keeps only the fact that is being
    // changed.
    this.cacheBytes = onHeap ? 0 : CACHE_BYTES;
    this.expires = retention != null;
  }

  /**
   * The rows are kept in binary form, which only the columns that they were written with can read.
   */
  private static void checkSame(List<RowType.RowField> columns, OperatorStateStore store)
      throws Exception {
    ListState<String> state =
        store.getUnionListState(new ListStateDescriptor<>("columns", StringSerializer.INSTANCE));
    String now =
        columns.stream()
            .map(column -> column.getName() + " " + column.getType().copy(true).asSummaryString())
            .toList()
            .toString();
    for (String before : state.get()) {
      if (!before.equals(now)) {
        throw new IOException(
            String.format(
                "Cannot restore a join that kept the columns %s as one of %s. Select the same, or start without its state.",
                before, now));
      }
    }
    state.update(List.of(now));
  }

  void remember(Object fact, List<RowData> rows) throws IOException {
    PackedRows packed = new PackedRows(0);
    for (int i = 0; i < rows.size(); i++) {
      BinaryRowData row = (BinaryRowData) rows.get(i);
      // Cached rows lie in one heap segment.
      packed.add(
          ByteBuffer.wrap(row.getSegments()[0].getArray()), row.getOffset(), row.getSizeInBytes());
    }
    byte[] answer = packed.toArray();
    entryOf(fact).current = answer;
    bytes += answer.length;
  }

  /** Forgets a fact and returns its rows, or null if it is not known. */
  @Nullable List<RowData> take(Object fact) throws IOException {
    Entry entry = cache.get(fact);
    if (entry == null) {
      entry = entryOf(fact);
      keys.setCurrentKey(fact);
      entry.stored = state.value();
      entry.current = entry.stored;
      entry.read = true;
      bytes += entry.stored == null ? 0 : entry.stored.length;
    }
    byte[] answer = entry.current;
    entry.current = null;
    return answer == null ? null : PackedRows.unpack(answer, 0, arity);
  }

  private Entry entryOf(Object fact) throws IOException {
    Entry entry = cache.get(fact);
    if (entry == null) {
      if (bytes > cacheBytes) {
        flush();
      }
      entry = new Entry();
      cache.put(fact, entry);
      bytes += BYTES_PER_ENTRY;
    }
    return entry;
  }

  void flush() throws IOException {
    for (Map.Entry<Object, Entry> each : cache.entrySet()) {
      Entry entry = each.getValue();
      if (!entry.read || expires || !Arrays.equals(entry.stored, entry.current)) {
        keys.setCurrentKey(each.getKey());
        if (entry.current == null) {
          state.clear();
        } else {
          state.update(entry.current);
        }
      }
    }
    cache.clear();
    bytes = 0;
  }
}
