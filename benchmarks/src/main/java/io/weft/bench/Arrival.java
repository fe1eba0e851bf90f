package io.weft.bench;

import java.util.Arrays;

/** The order in which a stream updates the keys of a wide table. Every key gets an update. */
enum Arrival {
  /** Each stream goes through all keys twice, in a random order of its own. */
  SCATTERED(2),
  /** The streams meet the keys in the same random order, and update each four times in a burst. */
  BURSTY(4);

  /** How many keys have their bursts interleaved. */
  private static final int BURST_KEYS = 256;

  private final int updatesPerKey;

  Arrival(int updatesPerKey) {
    this.updatesPerKey = updatesPerKey;
  }

  int keys(int updates) {
    return updates / updatesPerKey;
  }

  /** The key number of each update. */
  int[] draw(int updates, int stream, long seed) {
    int keys = keys(updates);
    int[] order = Probes.shuffled(keys, this == SCATTERED ? 2 * seed + stream : seed);
    int window = this == SCATTERED ? keys : BURST_KEYS;
    int[] drawn = new int[updates];
    Arrays.setAll(
        drawn,
        update -> {
          int first =
              Math.min(update / (window * updatesPerKey) * window, (keys - 1) / window * window);
          return order[first + update % Math.min(window, keys - first)];
        });
    return drawn;
  }
}
