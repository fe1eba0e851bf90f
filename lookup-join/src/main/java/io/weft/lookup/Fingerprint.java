package io.weft.lookup;

import io.weft.lookup.cache.CacheSpec;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/**
 * A digest of a {@link CacheSpec}, by which lookups find the cache that they share.
 *
 * <p>It is taken before the spec is first shipped, as a copy may serialize differently. And no
 * sooner: the planner discards most of the specs that it asks for, and a Paimon table brings all of
 * Hadoop's settings with it.
 */
public final class Fingerprint implements Serializable {
  private static final long serialVersionUID = 1L;

  private final CacheSpec spec;
  private @Nullable String digest;

  Fingerprint(CacheSpec spec) {
    this.spec = spec;
  }

  synchronized String get() throws IOException {
    if (digest == null) {
      try {
        byte[] bytes = InstantiationUtil.serializeObject(spec);
        digest = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
      } catch (NoSuchAlgorithmException e) {
        throw new AssertionError("Every JVM has SHA-256", e);
      }
    }
    return digest;
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    get();
    out.defaultWriteObject();
  }
}
