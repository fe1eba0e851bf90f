package io.weft.paimon.write;

import io.weft.core.group.WideTable;
import io.weft.paimon.WideLayout;
import java.util.Iterator;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.stats.SimpleStatsEvolutions;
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
 */
final class Stamps {

  private static final int COUNTER_BITS = 24;

  private final FileStoreTable table;
  private long last;

  Stamps(FileStoreTable table, WideTable wide) {
    this.table = table;
    last = highestStored(table, wide);
  }

  long next() {
    Long snapshot = table.snapshotManager().latestSnapshotId();
    last = Math.max(last + 1, snapshot == null ? 0 : snapshot << COUNTER_BITS);
    return last;
  }

  private static long highestStored(FileStoreTable table, WideTable wide) {
    int[] columns =
        table
            .rowType()
            .getFieldIndices(wide.groups().stream().map(WideLayout::stampColumn).toList());
    SimpleStatsEvolutions schemas =
        new SimpleStatsEvolutions(
            id -> table.schemaManager().schema(id).fields(), table.schema().id());
    long highest = 0;
    for (Iterator<ManifestEntry> files = table.newSnapshotReader().readFileIterator();
        files.hasNext(); ) {
      DataFileMeta file = files.next().file();
      InternalRow maxima =
          schemas
              .getOrCreate(file.schemaId())
              .evolution(file.valueStats(), file.rowCount(), file.valueStatsCols())
              .maxValues();
      for (int column : columns) {
        if (!maxima.isNullAt(column)) {
          highest = Math.max(highest, maxima.getLong(column));
        }
      }
    }
    return highest;
  }
}
