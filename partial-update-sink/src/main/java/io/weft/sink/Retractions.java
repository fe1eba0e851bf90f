package io.weft.sink;

import io.weft.core.port.Patch;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The {@code -U} rows that wait for their {@code +U}, so that readers see an update and no gap.
 * Time passes in ticks, which spares each row a look at the clock.
 */
final class Retractions {
  /**
   * A retraction waits for one tick at least, and two at most. One is twice Flink's usual buffer
   * timeout.
   */
  static final Duration TICK = Duration.ofMillis(200);

  /** Past this, the retractions waiting are sent. */
  private static final long MAX_BYTES = 1 << 20;

  private final Consumer<Patch> output;
  private Map<ByteBuffer, Patch> young = new HashMap<>();
  private Map<ByteBuffer, Patch> old = new HashMap<>();
  private long youngBytes;

  Retractions(Consumer<Patch> output) {
    this.output = output;
  }

  boolean isEmpty() {
    return young.isEmpty() && old.isEmpty();
  }

  /** Holds a retraction of a key that has none waiting. */
  void hold(Patch retraction) {
    young.put(keyOf(retraction), retraction);
    youngBytes += retraction.bytes().length;
    if (youngBytes > MAX_BYTES) {
      tick();
    }
  }

  /** Removes the retraction that waits for this patch's key. */
  @Nullable Patch take(Patch patch) {
    if (isEmpty()) {
      return null;
    }
    ByteBuffer key = keyOf(patch);
    Patch found = young.remove(key);
    return found == null ? old.remove(key) : found;
  }

  /** Sends those that have waited for a whole tick. */
  void tick() {
    old.values().forEach(output);
    old = young;
    young = new HashMap<>();
    youngBytes = 0;
  }

  private static ByteBuffer keyOf(Patch patch) {
    return ByteBuffer.wrap(patch.bytes(), 0, patch.keyEnd());
  }
}
