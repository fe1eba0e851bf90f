package io.weft.lookup.cache;

import io.weft.core.port.KeyReader;
import io.weft.core.port.SliceReader;
import io.weft.core.port.TableFeed;
import io.weft.core.store.StoreLayout;
import java.io.Serializable;

/** All that decides a cache's contents. Lookups of one job with equal specs share a cache. */
public record CacheSpec(TableFeed feed, KeyReader reader, StoreLayout layout, CachePolicy policy)
    implements Serializable {

  /** Whether rows on demand come by the slice. Flink's partial-cache options are about keys. */
  public boolean loadsSlices() {
    return policy.mode() != CacheMode.NONE
        && reader instanceof SliceReader
        && policy.retention().equals(Retention.UNLIMITED);
  }
}
