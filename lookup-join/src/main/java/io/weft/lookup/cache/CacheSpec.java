package io.weft.lookup.cache;

import io.weft.core.port.KeyReader;
import io.weft.core.port.SliceReader;
import io.weft.core.port.TableFeed;
import io.weft.core.store.StoreLayout;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.apache.flink.table.utils.EncodingUtils;
import org.apache.flink.util.InstantiationUtil;

/** All that decides a cache's contents. Lookups of one job with equal specs share a cache. */
public record CacheSpec(TableFeed feed, KeyReader reader, StoreLayout layout, CachePolicy policy)
    implements Serializable {

  /** Whether rows on demand come by the slice. Flink's partial-cache options are about keys. */
  public boolean loadsSlices() {
    return policy.mode() != CacheMode.NONE
        && reader instanceof SliceReader
        && policy.retention().equals(Retention.UNLIMITED);
  }

  /** Take it once, at planning: a copy that has been shipped may serialize differently. */
  public String fingerprint() {
    try {
      byte[] bytes = InstantiationUtil.serializeObject(this);
      return EncodingUtils.hex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JVM has SHA-256", e);
    }
  }
}
