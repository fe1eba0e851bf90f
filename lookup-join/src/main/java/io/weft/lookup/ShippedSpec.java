package io.weft.lookup;

import io.weft.lookup.cache.CacheSpec;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Objects;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/**
 * A {@link CacheSpec} that is serialized once, when it is first shipped, and read back only where
 * it is used. A Paimon table brings all of Hadoop's settings with it, and the planner discards most
 * of the specs that it asks for, and copies the others about six times.
 */
public final class ShippedSpec implements Serializable {
  private static final long serialVersionUID = 1L;

  private byte @Nullable [] bytes;
  private transient @Nullable CacheSpec spec;
  private transient @Nullable ClassLoader loader;

  ShippedSpec(CacheSpec spec) {
    this.spec = spec;
  }

  synchronized CacheSpec get() {
    if (spec == null) {
      try {
        spec = InstantiationUtil.deserializeObject(Objects.requireNonNull(bytes), loader);
      } catch (IOException | ClassNotFoundException e) {
        throw new IllegalStateException("Cannot read the plan of a lookup: " + e, e);
      }
    }
    return spec;
  }

  /** A digest by which lookups find the cache that they share. Every copy has the same. */
  String fingerprint() throws IOException {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes()));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JVM has SHA-256", e);
    }
  }

  private synchronized byte[] bytes() throws IOException {
    if (bytes == null) {
      bytes = InstantiationUtil.serializeObject(get());
    }
    return bytes;
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    bytes();
    out.defaultWriteObject();
  }

  /** While Flink reads a function, the thread has the job's class loader. */
  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    loader = Thread.currentThread().getContextClassLoader();
  }
}
