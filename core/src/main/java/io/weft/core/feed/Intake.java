package io.weft.core.feed;

import io.weft.core.row.EncodedRow;
import io.weft.core.row.Key;
import io.weft.core.row.KeyFormat;
import io.weft.core.row.RowEncoder;
import io.weft.core.store.StoreLayout;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Turns a feed's rows into what a row store takes. One per thread; results are reused. */
final class Intake {
  private final KeyFormat identity;
  private final RowEncoder encoder;
  private final int[] keyColumns;
  private final Sharding.Dealer dealer;
  private final Shard shard;
  private final Key id = new Key();

  Intake(StoreLayout layout, Sharding sharding, Shard shard) {
    this.identity = layout.shape().identity();
    this.encoder = layout.shape().newEncoder();
    this.keyColumns = layout.keyColumns().stream().mapToInt(Integer::intValue).toArray();
    this.dealer = sharding.newDealer(IntStream.range(0, layout.arity()).boxed().toList());
    this.shard = shard;
  }

  Key id(RowData row) {
    identity.encode(row, id);
    return id;
  }

  /** The row as it is stored, or null if no probe of this shard can match it. */
  @Nullable BinaryRowData stored(RowData row) {
    for (int column : keyColumns) {
      if (row.isNullAt(column)) {
        return null;
      }
    }
    if (shard.count() > 1 && dealer.shardOf(row, shard.count()) != shard.index()) {
      return null;
    }
    return row instanceof EncodedRow encoded ? encoded.selected() : encoder.encode(row);
  }
}
