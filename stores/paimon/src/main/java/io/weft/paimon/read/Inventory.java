package io.weft.paimon.read;

import io.weft.core.port.Buckets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.paimon.Snapshot;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.FileEntry;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.operation.FileStoreScan;
import org.apache.paimon.table.source.ScanMode;

/** The files of a reader's buckets, kept up from each commit's own manifests alone. */
final class Inventory {
  private final Version version;
  private final int plannedBuckets;
  private final Buckets.Range range;
  private final SortedMap<Bucket, List<DataFileMeta>> files = new TreeMap<>();

  /**
   * Lists the files of a snapshot.
   *
   * @param plannedBuckets the count that {@code range} is a part of. Files that were written for
   *     another count may hold any key.
   */
  Inventory(Version version, int plannedBuckets, Buckets.Range range) {
    this.version = version;
    this.plannedBuckets = plannedBuckets;
    this.range = range;
    if (version.snapshot != null) {
      apply(entries(version.snapshot, ScanMode.ALL));
    }
  }

  SortedMap<Bucket, List<DataFileMeta>> files() {
    return files;
  }

  /** Moves on to the next snapshot. */
  List<BucketChange> advance(Snapshot next) {
    return apply(entries(next, ScanMode.DELTA));
  }

  /** The snapshot's changelog files, in the order in which they were written. */
  SortedMap<Bucket, List<DataFileMeta>> changelog(Snapshot snapshot) {
    SortedMap<Bucket, List<DataFileMeta>> changelog = new TreeMap<>();
    entries(snapshot, ScanMode.CHANGELOG)
        .forEach((bucket, entries) -> changelog.put(bucket, filesOf(entries, FileKind.ADD)));
    return changelog;
  }

  private List<BucketChange> apply(SortedMap<Bucket, List<ManifestEntry>> delta) {
    List<BucketChange> changes = new ArrayList<>();
    delta.forEach((bucket, entries) -> {
      Collection<ManifestEntry> net = FileEntry.mergeEntries(entries);
      BucketChange change =
          new BucketChange(
              bucket,
              files.getOrDefault(bucket, List.of()),
              filesOf(net, FileKind.ADD),
              filesOf(net, FileKind.DELETE));
      changes.add(change);
      files.put(bucket, change.after());
      files.remove(bucket, List.of());
    });
    return changes;
  }

  private static List<DataFileMeta> filesOf(Collection<ManifestEntry> entries, FileKind kind) {
    return entries.stream().filter(entry -> entry.kind() == kind).map(ManifestEntry::file).toList();
  }

  private SortedMap<Bucket, List<ManifestEntry>> entries(Snapshot snapshot, ScanMode mode) {
    FileStoreScan scan =
        version.table.store().newScan().withSnapshot(snapshot).withKind(mode).dropStats();
    version.filteredPartitions().ifPresent(scan::withPartitionFilter);
    return scan.plan().files().stream()
        .filter(entry -> entry.bucket() >= 0)
        .filter(entry -> entry.totalBuckets() != plannedBuckets || range.contains(entry.bucket()))
        .filter(
            entry -> version.partitions == null || version.partitions.contains(entry.partition()))
        .collect(
            Collectors.groupingBy(
                entry -> new Bucket(entry.partition(), entry.bucket()),
                TreeMap::new,
                Collectors.toList()));
  }
}
