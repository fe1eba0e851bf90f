package io.weft.paimon;

import java.io.FileNotFoundException;
import java.util.Objects;
import org.apache.paimon.Snapshot;
import org.apache.paimon.table.FileStoreTable;
import org.jspecify.annotations.Nullable;

/** Finds a table's snapshots, of which there may be none. */
public final class Snapshots {

  private Snapshots() {}

  /** The latest snapshot's id, or 0. */
  public static long latestId(FileStoreTable table) {
    return Objects.requireNonNullElse(table.snapshotManager().latestSnapshotId(), 0L);
  }

  /** Null if it has expired, or is yet to be made. */
  public static @Nullable Snapshot find(FileStoreTable table, long id) {
    try {
      return table.snapshotManager().tryGetSnapshot(id);
    } catch (FileNotFoundException _) {
      return null;
    }
  }
}
