package io.weft.core.store;

import io.weft.core.row.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Keys that are looked for together, so that their waits for main memory overlap, and their rows.
 */
public final class Finds {
  /** About as many reads as a processor has under way at once. */
  public static final int CAPACITY = 32;

  private final Key[] keys = new Key[CAPACITY];
  private final List<@Nullable List<RowData>> rows =
      new ArrayList<>(Collections.nCopies(CAPACITY, null));

  /** For a store's own use while it searches. */
  final int[] addresses = new int[CAPACITY];

  private int count;

  public Finds() {
    Arrays.setAll(keys, at -> new Key());
  }

  /** Makes room for this many keys, which the caller then fills. */
  public void reset(int newCount) {
    count = newCount;
  }

  public int count() {
    return count;
  }

  public Key key(int at) {
    return keys[at];
  }

  /** As {@link RowStore#find} would have answered, or null if the key is still to be looked for. */
  public @Nullable List<RowData> take(int at) {
    return rows.set(at, null);
  }

  void answer(int at, List<RowData> found) {
    rows.set(at, found);
  }
}
