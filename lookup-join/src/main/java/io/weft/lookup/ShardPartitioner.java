package io.weft.lookup;

import io.weft.core.feed.Sharding;
import java.util.List;
import org.apache.flink.table.connector.source.abilities.SupportsLookupCustomShuffle.InputDataPartitioner;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Sends each probe to the subtask that holds its key. */
public final class ShardPartitioner implements InputDataPartitioner {
  private static final long serialVersionUID = 1L;

  private final Sharding sharding;
  private final List<Integer> joinColumns;
  private transient Sharding.@Nullable Dealer dealer;

  public ShardPartitioner(LookupSpec spec) {
    this.sharding = new Sharding(spec.cache().feed(), spec.cache().layout());
    this.joinColumns = spec.joinColumns();
  }

  @Override
  public int partition(RowData probe, int subtasks) {
    if (dealer == null) {
      dealer = sharding.newDealer(joinColumns);
    }
    return dealer.shardOf(probe, subtasks);
  }
}
