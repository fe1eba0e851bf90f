package io.weft.paimon.write;

import io.weft.paimon.Snapshots;
import io.weft.paimon.read.Bucket;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.KeyValueFileStore;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.source.ScanMode;
import org.jspecify.annotations.Nullable;

/** What a table's writers need to know of its commits, their own and others'. */
final class Commits {

  private final FileStoreTable table;

  Commits(FileStoreTable table) {
    this.table = table;
  }

  /**
   * Whether compactions only rearrange files, so that any job may make one and any may be dropped.
   * Otherwise they also write a changelog or deletion vectors, from all that a bucket holds.
   */
  static boolean compactionIsOptional(CoreOptions options) {
    return !options.needLookup()
        && options.changelogProducer() != CoreOptions.ChangelogProducer.FULL_COMPACTION;
  }

  /** The latest snapshot's id, or 0. */
  long latest() {
    return Snapshots.latestId(table);
  }

  /** Null if it has expired. */
  @Nullable Snapshot find(long id) {
    return Snapshots.find(table, id);
  }

  /** The files that a commit added or removed. */
  List<ManifestEntry> changes(Snapshot snapshot) {
    return table.store().newScan().withSnapshot(snapshot).withKind(ScanMode.DELTA).plan().files();
  }

  /**
   * Tells which rewrites of files still fit the latest snapshot, in the buckets of these messages.
   */
  Files files(List<CommitMessage> messages) {
    return new Files(
        table
            .store()
            .newScan()
            .withPartitionFilter(
                messages.stream().map(CommitMessage::partition).distinct().toList())
            .dropStats()
            .plan()
            .files(FileKind.ADD)
            .stream()
            .collect(
                Collectors.groupingBy(
                    entry -> new Bucket(entry.partition(), entry.bucket()),
                    Collectors.mapping(ManifestEntry::file, Collectors.toList()))),
        ((KeyValueFileStore) table.store()).newKeyComparator());
  }

  record Files(Map<Bucket, List<DataFileMeta>> byBucket, Comparator<InternalRow> keys) {

    /** Whether all of {@code before} are there, and {@code after} leave each level sorted. */
    boolean canReplace(CommitMessage in, List<DataFileMeta> before, List<DataFileMeta> after) {
      List<DataFileMeta> rest =
          new ArrayList<>(
              byBucket.getOrDefault(new Bucket(in.partition(), in.bucket()), List.of()));
      for (DataFileMeta gone : before) {
        if (!rest.removeIf(
            f -> f.fileName().equals(gone.fileName()) && f.level() == gone.level())) {
          return false;
        }
      }
      return after.stream().noneMatch(added -> rest.stream().anyMatch(f -> collide(added, f)));
    }

    private boolean collide(DataFileMeta one, DataFileMeta other) {
      return one.level() > 0
          && one.level() == other.level()
          && keys.compare(one.minKey(), other.maxKey()) <= 0
          && keys.compare(other.minKey(), one.maxKey()) <= 0;
    }
  }

  static Stream<CommitMessageImpl> messages(ManifestCommittable committable) {
    return committable.fileCommittables().stream().map(CommitMessageImpl.class::cast);
  }

  /** The same commit with other messages. */
  static ManifestCommittable with(ManifestCommittable commit, Stream<CommitMessageImpl> messages) {
    return new ManifestCommittable(
        commit.identifier(),
        commit.watermark(),
        messages.collect(Collectors.toCollection(ArrayList<CommitMessage>::new)),
        commit.properties());
  }

  static CommitMessageImpl withoutCompaction(CommitMessageImpl message) {
    return new CommitMessageImpl(
        message.partition(),
        message.bucket(),
        message.totalBuckets(),
        message.newFilesIncrement(),
        CompactIncrement.emptyIncrement());
  }
}
