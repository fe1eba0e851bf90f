package io.weft.core.port;

import java.io.Serializable;
import java.util.List;
import java.util.function.ToIntFunction;
import org.apache.flink.table.data.RowData;

/** How a store spreads a table's rows, so that a reader of one shard can skip the others' data. */
public interface Buckets extends Serializable {
  /** The columns that decide a row's bucket. */
  List<Integer> columns();

  int count();

  /** Gives the bucket of a row that holds {@link #columns()} at these positions. One per thread. */
  ToIntFunction<RowData> newFunction(List<Integer> positions);

  /** The buckets from {@code first} to {@code last}, both included. */
  record Range(int first, int last) implements Serializable {
    public static final Range ALL = new Range(0, Integer.MAX_VALUE);

    public boolean contains(int bucket) {
      return first <= bucket && bucket <= last;
    }
  }
}
