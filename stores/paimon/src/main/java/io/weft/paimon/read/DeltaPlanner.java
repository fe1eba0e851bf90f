package io.weft.paimon.read;

import io.weft.core.port.Buckets;
import io.weft.core.port.ChangeSink;
import io.weft.core.port.Commit;
import io.weft.core.port.Delta;
import io.weft.paimon.Snapshots;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.table.data.RowData;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.CoreOptions.ChangelogProducer;
import org.apache.paimon.Snapshot;
import org.apache.paimon.Snapshot.CommitKind;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.partition.PartitionPredicate;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FallbackReadFileStoreTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ScanMode;
import org.apache.paimon.table.source.snapshot.SnapshotReader;

/**
 * Finds the cheapest form of the changes between two snapshots that is sure to be right.
 *
 * <ul>
 *   <li>New files are the changes themselves in an append table, and in a deduplicating table as
 *       long as their sequence numbers are above all earlier ones of their bucket. A second writer
 *       counts on its own, so its rows can lose to older ones.
 *   <li>A lookup changelog is complete between two snapshots that have no file in level 0.
 *   <li>Otherwise new files only tell which keys changed.
 * </ul>
 *
 * <p>No value filter is pushed into these reads: it would hide the update that leaves the filter.
 */
final class DeltaPlanner {
  /** Past this many snapshots, reading their manifests costs more than reading the table. */
  private static final int MOST_SNAPSHOTS = 1000;

  private final Snapshot start;
  private final Version now;
  private final Buckets.Range buckets;
  private final FileStoreTable table;
  private final CoreOptions options;
  private final Commit commit;

  DeltaPlanner(Snapshot start, Version now, Buckets.Range buckets) {
    this.start = start;
    this.now = now;
    this.buckets = buckets;
    this.table = now.table;
    this.options = table.coreOptions();
    this.commit = now.commit();
  }

  Delta plan() {
    if (commit.id() < start.id() || commit.id() - start.id() > MOST_SNAPSHOTS) {
      return new Delta.Reset(commit, "it is at snapshot " + commit.id() + ", not " + start.id());
    }
    if (table instanceof FallbackReadFileStoreTable
        || options.queryAuthEnabled()
        || options.dataEvolutionEnabled()
        || table.bucketMode() == BucketMode.POSTPONE_MODE) {
      return new Delta.Reset(commit, "its new files alone do not tell its changes");
    }
    List<Snapshot> snapshots = new ArrayList<>();
    Snapshot previous = start;
    for (long id = start.id() + 1; id <= commit.id(); id++) {
      Snapshot snapshot = Snapshots.find(table, id);
      if (snapshot == null) {
        return new Delta.Reset(commit, "snapshot " + id + " has expired");
      }
      if (removesRows(previous, snapshot)) {
        return new Delta.Reset(commit, "snapshot " + id + " overwrites or drops rows");
      }
      snapshots.add(snapshot);
      previous = snapshot;
    }
    List<Snapshot> appends =
        snapshots.stream().filter(each -> each.commitKind() == CommitKind.APPEND).toList();
    List<DataSplit> added = splitsOf(appends, ScanMode.DELTA);
    if (added.isEmpty()) {
      return new Delta.Unchanged(commit);
    }
    if (table.primaryKeys().isEmpty() || (keepsLastRow() && areNewest(added))) {
      return upserts(added);
    }
    if (hasLookupChangelog(snapshots) && !hasLevelZero(start) && !hasLevelZero(previous)) {
      return upserts(splitsOf(snapshots, ScanMode.CHANGELOG));
    }
    return new Delta.Keys(
        commit,
        rowsOf(added),
        keys ->
            read(
                added,
                new ChangeSink() {
                  @Override
                  public void upsert(RowData row) throws IOException {
                    keys.accept(row);
                  }

                  @Override
                  public void delete(RowData row) throws IOException {
                    keys.accept(row);
                  }
                }));
  }

  /** Whether rows went other than by a delete record. */
  private boolean removesRows(Snapshot previous, Snapshot snapshot) {
    boolean compacts = snapshot.commitKind() == CommitKind.COMPACT;
    if (snapshot.commitKind() == CommitKind.OVERWRITE) {
      return true;
    }
    if (!table.primaryKeys().isEmpty()) {
      return compacts && options.recordLevelExpireTime() != null;
    }
    return (compacts && snapshot.totalRecordCount() != previous.totalRecordCount())
        || (options.deletionVectorsEnabled()
            && !Objects.equals(snapshot.indexManifest(), previous.indexManifest()));
  }

  private boolean keepsLastRow() {
    return options.mergeEngine() == CoreOptions.MergeEngine.DEDUPLICATE
        && options.sequenceField().isEmpty()
        && !options.ignoreDelete()
        && !table.schema().crossPartitionUpdate();
  }

  private static Bucket bucketOf(DataSplit split) {
    return new Bucket(split.partition(), split.bucket());
  }

  /** Whether Paimon's merge ranks each of these splits above all that came before it. */
  private boolean areNewest(List<DataSplit> added) {
    List<BinaryRow> partitions = added.stream().map(DataSplit::partition).distinct().toList();
    Map<Bucket, Long> highest = new HashMap<>();
    for (DataSplit old : reader(start).withPartitionFilter(partitions).read().dataSplits()) {
      old.dataFiles().forEach(f -> highest.merge(bucketOf(old), f.maxSequenceNumber(), Math::max));
    }
    for (DataSplit split : added) {
      Bucket bucket = bucketOf(split);
      long before = highest.getOrDefault(bucket, Long.MIN_VALUE);
      for (DataFileMeta file : split.dataFiles()) {
        if (file.minSequenceNumber() <= before) {
          return false;
        }
        highest.merge(bucket, file.maxSequenceNumber(), Math::max);
      }
    }
    return true;
  }

  /** Whether the table had a complete lookup changelog all along, and keeps keys in one bucket. */
  private boolean hasLookupChangelog(List<Snapshot> snapshots) {
    return options.changelogProducer() == ChangelogProducer.LOOKUP
        && options.mergeEngine() != CoreOptions.MergeEngine.FIRST_ROW
        && options.toMap().keySet().stream()
            .noneMatch(key -> key.startsWith("changelog-producer.") && key.contains("ignore"))
        && !table.schema().crossPartitionUpdate()
        && start.schemaId() == table.schema().id()
        && snapshots.stream()
            .allMatch(
                s -> s.commitKind() != CommitKind.COMPACT || s.changelogManifestList() != null);
  }

  private boolean hasLevelZero(Snapshot snapshot) {
    return !reader(snapshot).withLevel(0).read().splits().isEmpty();
  }

  private List<DataSplit> splitsOf(List<Snapshot> snapshots, ScanMode mode) {
    PartitionPredicate filtered = now.filteredPartitions().orElse(null);
    List<DataSplit> splits = new ArrayList<>();
    for (Snapshot snapshot : snapshots) {
      SnapshotReader reader = reader(snapshot).withMode(mode).withPartitionFilter(filtered);
      splits.addAll(reader.read().dataSplits());
    }
    splits.removeIf(split -> !now.mayHold(split, buckets));
    splits.removeIf(split -> now.partitions != null && !now.partitions.contains(split.partition()));
    return splits;
  }

  private SnapshotReader reader(Snapshot snapshot) {
    return table.newSnapshotReader().withSnapshot(snapshot).dropStats();
  }

  private Delta upserts(List<DataSplit> splits) {
    return new Delta.Upserts(commit, rowsOf(splits), sink -> read(splits, sink));
  }

  /** A split lists its files in the order in which they were written. */
  private void read(List<DataSplit> splits, ChangeSink sink) throws IOException {
    for (DataSplit split : splits) {
      now.binding.read(split, null, sink);
    }
  }

  private static long rowsOf(List<DataSplit> splits) {
    return splits.stream().mapToLong(DataSplit::rowCount).sum();
  }
}
