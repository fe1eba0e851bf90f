package io.weft.paimon.write;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.Snapshot.CommitKind;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;

/**
 * The commits of other jobs that make this job's files unfit to commit. With dynamic buckets, a job
 * remembers which bucket each key is in, and would put another job's new key in a second one. With
 * deletion vectors or a produced changelog, a compaction must know of all earlier ones.
 *
 * <p>A restart makes a job read all that afresh. So a job restarts for a rival that came after it,
 * but fails for good if the rival was there first, which ends the contest.
 */
final class Rivals {

  private final FileStoreTable table;
  private final Commits commits;
  private final String user;
  private final boolean restartHelps;
  private final long start;
  private final Map<CommitKind, Map<BinaryRow, Snapshot>> touched = new EnumMap<>(CommitKind.class);
  private long seen;
  private long expired;

  /**
   * Watches the commits after snapshot {@code start}.
   *
   * @param restartHelps whether a restart would write the files again, not only commit them
   */
  Rivals(FileStoreTable table, String user, long start, boolean restartHelps) {
    this.table = table;
    this.user = user;
    this.start = start;
    this.restartHelps = restartHelps;
    commits = new Commits(table);
    seen = start;
  }

  /** Whether a job that writes to {@code table} can have rivals at all. */
  static boolean matter(FileStoreTable table) {
    return assignsBuckets(table) || compactsAlone(table);
  }

  private static boolean assignsBuckets(FileStoreTable table) {
    return table.bucketMode() != BucketMode.HASH_FIXED;
  }

  private static boolean compactsAlone(FileStoreTable table) {
    CoreOptions options = table.coreOptions();
    return !options.writeOnly() && !Commits.compactionIsOptional(options);
  }

  void readUpTo(long latest) {
    for (long id = seen + 1; id <= latest; id++) {
      Snapshot snapshot = commits.find(id);
      if (snapshot == null) {
        expired = id;
      } else if (!snapshot.commitUser().equals(user) && !Purge.made(snapshot)) {
        commits
            .changes(snapshot)
            .forEach(e -> by(snapshot.commitKind()).put(e.partition(), snapshot));
      }
    }
    seen = latest;
  }

  /** Fails unless this job may make a commit of that kind to the partition. */
  void check(CommitKind kind, BinaryRow partition) {
    boolean appends = kind == CommitKind.APPEND && assignsBuckets(table);
    if (!appends && !(kind == CommitKind.COMPACT && compactsAlone(table))) {
      return;
    }
    Snapshot rival = by(kind).get(partition);
    if (rival != null) {
      throw failure(
          appends
              ? "another job wrote snapshot %d meanwhile, and two jobs on dynamic buckets would store"
                  + " keys twice. Create the table with a fixed 'bucket', or write all streams in one"
                  + " statement set, or run one job after the other"
              : "another job compacted it in snapshot %d meanwhile, and only one may compact a table"
                  + " with deletion vectors, lookups or a changelog producer. Set 'write-only' ="
                  + " 'true' on the table, and run one sys.compact job beside the writers",
          rival.id(),
          !restartHelps || cameFirst(rival.commitUser()));
    }
    Snapshot overwrite = by(CommitKind.OVERWRITE).get(partition);
    if (overwrite != null) {
      throw failure(
          "snapshot %d truncated, dropped or overwrote rows under this job. Restart the job",
          overwrite.id(), !restartHelps);
    }
    if (expired > 0) {
      throw failure(
          "snapshot %d has expired, and another job may have written it meanwhile. Run this job"
              + " alone, or raise 'snapshot.time-retained'",
          expired, !restartHelps);
    }
  }

  /**
   * What is still of use in a restored commit. Rows that were checkpointed before their partition
   * was overwritten go with it, and a compaction is made again.
   */
  ManifestCommittable salvage(ManifestCommittable restored) {
    return Commits.with(
        restored,
        Commits.messages(restored)
            .filter(m -> !by(CommitKind.OVERWRITE).containsKey(m.partition()))
            .map(m ->
                by(CommitKind.COMPACT).containsKey(m.partition())
                    ? Commits.withoutCompaction(m)
                    : m));
  }

  private Map<BinaryRow, Snapshot> by(CommitKind kind) {
    return touched.computeIfAbsent(kind, k -> new HashMap<>());
  }

  private boolean cameFirst(String rival) {
    for (long id = start; id > 0; id--) {
      Snapshot snapshot = commits.find(id);
      if (snapshot == null || snapshot.commitUser().equals(rival)) {
        return snapshot != null;
      }
    }
    return false;
  }

  private RuntimeException failure(String reason, long snapshot, boolean forGood) {
    RuntimeException failure =
        new IllegalStateException(
            "Cannot commit to " + table.fullName() + ": " + reason.formatted(snapshot) + ".");
    return forGood ? new SuppressRestartsException(failure) : failure;
  }
}
