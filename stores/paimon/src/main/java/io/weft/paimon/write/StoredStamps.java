package io.weft.paimon.write;

import io.weft.core.group.Group;
import io.weft.paimon.WideLayout;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.util.IterableUtils;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.stats.SimpleStatsEvolutions;
import org.apache.paimon.table.FileStoreTable;

/** Finds groups' stamps in the statistics of files, which it does not open. */
final class StoredStamps {

  private final FileStoreTable table;
  private final SimpleStatsEvolutions schemas;

  StoredStamps(FileStoreTable table) {
    this.table = table;
    schemas =
        new SimpleStatsEvolutions(
            id -> table.schemaManager().schema(id).fields(), table.schema().id());
  }

  /** The files of the latest snapshot. */
  Stream<DataFileMeta> current() {
    Iterator<ManifestEntry> entries = table.newSnapshotReader().readFileIterator();
    return IterableUtils.toStream(() -> entries).map(ManifestEntry::file);
  }

  /** For each file, the highest stamp of each of the groups that it holds. */
  LongStream highest(Stream<DataFileMeta> files, List<Group> groups) {
    int[] columns =
        table.rowType().getFieldIndices(groups.stream().map(WideLayout::stampColumn).toList());
    return files
        .map(this::maxima)
        .flatMapToLong(maxima ->
            Arrays.stream(columns).filter(c -> !maxima.isNullAt(c)).mapToLong(maxima::getLong));
  }

  private InternalRow maxima(DataFileMeta file) {
    return schemas
        .getOrCreate(file.schemaId())
        .evolution(file.valueStats(), file.rowCount(), file.valueStatsCols())
        .maxValues();
  }
}
