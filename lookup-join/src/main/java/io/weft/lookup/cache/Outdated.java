package io.weft.lookup.cache;

import io.weft.core.port.ChangeSink;
import io.weft.core.port.Delta;
import io.weft.core.row.Key;
import io.weft.core.row.KeyFormat;
import io.weft.core.store.StoreLayout;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.table.data.RowData;

/**
 * Tells which cached answers a delta makes wrong: those of a join key that a changed row has now,
 * and those that hold a changed row. It keeps hashes, as dropping a good answer does no harm.
 */
final class Outdated {
  static final Outdated EVERYTHING = new Outdated(new long[0], true);

  /** Heap per change. */
  static final int BYTES_PER_CHANGE = 4 * Long.BYTES;

  private final long[] hashes;
  private final boolean everything;

  private Outdated(long[] hashes, boolean everything) {
    this.hashes = hashes;
    this.everything = everything;
  }

  /** Everything counts as outdated if there are more than {@code most} changes. */
  static Outdated by(Delta delta, StoreLayout layout, int most) throws IOException {
    Collector changes = new Collector(layout, most);
    if (delta instanceof Delta.Upserts upserts && upserts.estimatedRows() <= most) {
      upserts.changes().read(changes);
    } else if (delta instanceof Delta.Keys keys
        && keys.estimatedRows() <= most
        && layout.shape().primaryKey().containsAll(layout.keyColumns())) {
      keys.keys().read(changes::upsert);
    } else {
      return EVERYTHING;
    }
    if (changes.overflowed) {
      return EVERYTHING;
    }
    long[] hashes = Arrays.copyOf(changes.hashes, changes.count);
    Arrays.sort(hashes);
    return new Outdated(hashes, false);
  }

  boolean includes(Key key, Answer answer) {
    boolean outdated = everything || contains(key.hash());
    for (int row = 0; row < answer.count() && !outdated; row++) {
      outdated = contains(answer.id(row));
    }
    return outdated;
  }

  private boolean contains(long hash) {
    return Arrays.binarySearch(hashes, hash) >= 0;
  }

  private static final class Collector implements ChangeSink {
    private final KeyFormat joinKey;
    private final KeyFormat identity;
    private final boolean keyed;
    private final int most;
    private final Key key = new Key();
    private long[] hashes = new long[16];
    private int count;
    private boolean overflowed;

    Collector(StoreLayout layout, int most) {
      this.joinKey = layout.joinKey();
      this.identity = layout.shape().identity();
      this.keyed = !layout.shape().primaryKey().isEmpty();
      this.most = most;
    }

    @Override
    public void upsert(RowData row) {
      if (joinKey.encode(row, key)) {
        add(key.hash());
      }
      delete(row);
    }

    @Override
    public void delete(RowData row) {
      if (keyed && identity.encode(row, key)) {
        add(key.hash());
      }
    }

    private void add(long hash) {
      overflowed |= count >= 2L * most;
      if (overflowed || (count > 0 && hashes[count - 1] == hash)) {
        return;
      }
      if (count == hashes.length) {
        hashes = Arrays.copyOf(hashes, 2 * count);
      }
      hashes[count++] = hash;
    }
  }
}
