package io.weft.paimon.write;

import io.weft.core.group.WideTable;
import io.weft.paimon.Snapshots;
import org.apache.paimon.table.FileStoreTable;

/**
 * Numbers one subtask's flushes so that a key's later flush always has the higher stamp.
 *
 * <p>A stamp is the table's latest snapshot id, followed by a counter. What is written under it is
 * committed as a later snapshot, so whoever writes after that commit starts higher: another
 * subtask, attempt or job. A restored job that finds commits pending makes them and then restarts,
 * which Paimon does for its own counters' sake.
 *
 * <p>A cloned table has old stamps but new snapshot ids, so stamps also stay above those stored.
 * That also keeps the order if the counter runs into the snapshot id.
 */
final class Stamps {

  private static final int COUNTER_BITS = 24;

  private final FileStoreTable table;
  private long last;

  Stamps(FileStoreTable table, WideTable wide) {
    this.table = table;
    StoredStamps stored = new StoredStamps(table);
    last = stored.highest(stored.current(), wide.groups()).reduce(0, Math::max);
  }

  long next() {
    last = Math.max(last + 1, Snapshots.latestId(table) << COUNTER_BITS);
    return last;
  }
}
