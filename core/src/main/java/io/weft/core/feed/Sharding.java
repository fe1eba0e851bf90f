package io.weft.core.feed;

import io.weft.core.port.Buckets;
import io.weft.core.port.TableFeed;
import io.weft.core.row.Key;
import io.weft.core.row.KeyFormat;
import io.weft.core.store.StoreLayout;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Deals join keys to shards. Keys are lined up by bucket, then by hash, and the line is cut into
 * equal lengths. So shards are even whatever the number of buckets, and where the join key decides
 * the bucket, each reads only its own buckets and at most two that it shares.
 */
public final class Sharding implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int HASH_BITS = 16;

  private final StoreLayout layout;
  private final @Nullable Buckets buckets;

  public Sharding(TableFeed feed, StoreLayout layout) {
    this(feed.buckets(), layout);
  }

  public Sharding(Optional<Buckets> buckets, StoreLayout layout) {
    this.layout = layout;
    this.buckets =
        buckets.filter(all -> layout.keyColumns().containsAll(all.columns())).orElse(null);
  }

  /** Gives a row's shard among {@code count}. One per thread. */
  public interface Dealer {
    int shardOf(RowData row, int count);
  }

  /**
   * Makes a dealer for one kind of row.
   *
   * @param columns which of the table's columns the rows hold, in order; the key's are among them
   */
  public Dealer newDealer(List<Integer> columns) {
    KeyFormat format =
        layout.joinKey().at(layout.keyColumns().stream().map(columns::indexOf).toList());
    int bucketCount = buckets == null ? 1 : buckets.count();
    ToIntFunction<RowData> bucketOf =
        buckets == null
            ? row -> 0
            : buckets.newFunction(buckets.columns().stream().map(columns::indexOf).toList());
    Key key = new Key();
    return (row, count) -> {
      if (!format.encode(row, key)) {
        return 0;
      }
      // The hash's lowest bits, which no index or filter goes by.
      long place = ((long) bucketOf.applyAsInt(row) << HASH_BITS) | (key.hash() & 0xffff);
      return (int) ((place * count / bucketCount) >>> HASH_BITS);
    };
  }

  public Buckets.Range bucketsOf(Shard shard) {
    return buckets == null ? Buckets.Range.ALL : shard.bucketsOf(buckets.count());
  }
}
