package io.weft.core.feed;

import io.weft.core.port.ChangeSink;
import io.weft.core.port.Commit;
import io.weft.core.port.Delta;
import io.weft.core.port.KeyReader;
import io.weft.core.row.Key;
import io.weft.core.row.KeyFormat;
import io.weft.core.row.RowEncoder;
import io.weft.core.row.RowShape;
import io.weft.core.store.Budget;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;

/**
 * Derives whole rows for a table that only says which keys changed, by reading them back at the
 * commit. The store's own merge decides each row, so this is right for every merge engine.
 */
public final class ChangedRows {
  /** The heap that one pending key takes, roughly. */
  private static final int BYTES_PER_KEY = 256;

  private static final long MOST_KEYS = 4 << 20;

  private final KeyReader.Session reader;
  private final KeyFormat identity;
  private final RowEncoder keyColumns;
  private final ProjectedRowData widened;
  private final Map<Key, RowData> pending = new HashMap<>();
  private final Key key = new Key();

  private ChangedRows(RowShape shape, KeyReader.Session reader) {
    List<Integer> primaryKey = shape.primaryKey();
    this.reader = reader;
    this.identity = shape.identity();
    this.keyColumns = new RowEncoder(shape.type(), primaryKey);
    this.widened =
        ProjectedRowData.from(
            IntStream.range(0, shape.type().getFieldCount()).map(primaryKey::indexOf).toArray());
  }

  /** Reserves up to half of what is free for a batch of the delta's keys, and returns its size. */
  public static int reserveBatch(Delta.Keys delta, Budget memory) {
    long wanted = Math.min(MOST_KEYS, delta.estimatedRows()) * BYTES_PER_KEY;
    return (int) (memory.reserveShare(2, 0, wanted) / BYTES_PER_KEY) + 1;
  }

  /** The same delta as upserts, read back at most {@code batchKeys} keys at a time. */
  public static Delta.Upserts of(
      Delta.Keys delta, RowShape shape, KeyReader reader, int batchKeys) {
    return new Delta.Upserts(
        delta.commit(),
        delta.estimatedRows(),
        sink -> {
          try (KeyReader.Session session = reader.open(shape.primaryKey())) {
            new ChangedRows(shape, session).read(delta, batchKeys, sink);
          }
        });
  }

  private void read(Delta.Keys delta, int batchKeys, ChangeSink sink) throws IOException {
    delta
        .keys()
        .read(row -> {
          identity.encode(row, key);
          if (!pending.containsKey(key)) {
            pending.put(key.copy(), keyColumns.encode(row).copy());
          }
          if (pending.size() >= batchKeys) {
            flush(delta.commit(), sink);
          }
        });
    flush(delta.commit(), sink);
  }

  private void flush(Commit commit, ChangeSink sink) throws IOException {
    if (pending.isEmpty()) {
      return;
    }
    reader.read(
        List.copyOf(pending.values()),
        commit,
        row -> {
          identity.encode(row, key);
          if (pending.remove(key) != null) {
            sink.upsert(row);
          }
        });
    for (RowData gone : pending.values()) {
      sink.delete(widened.replaceRow(gone));
    }
    pending.clear();
  }
}
