package io.weft.paimon.write;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.paimon.Snapshot;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.jspecify.annotations.Nullable;

/**
 * Paimon's commit, except that a compaction which another job has overtaken is dropped, where
 * Paimon would fail the job. A wide table's records merge to the same row in any order, so nothing
 * is lost. {@link SharedWrite} sees the other job's commit, and starts again from the files that it
 * left.
 */
final class SharedCommit extends TableCommitImpl {

  /** The commits for which a writer may still read or report the files of a dropped compaction. */
  private static final int GRACE = 3;

  private final FileStoreTable table;
  private final String user;

  /** For each recent commit, the files that it has left unused. */
  private final Deque<List<CommitMessage>> unused = new ArrayDeque<>();

  SharedCommit(FileStoreTable table, String user, @Nullable Runnable expiry) {
    super(
        table.store().newCommit(user, table),
        expiry,
        table.store().newPartitionExpire(user, table),
        table.store().newTagAutoManager(table),
        table.coreOptions().consumerExpireTime(),
        table.consumerManager(),
        table.coreOptions().snapshotExpireExecutionMode(),
        table.name(),
        table.coreOptions().forceCreatingSnapshot(),
        table.coreOptions().fileOperationThreadNum());
    this.table = table;
    this.user = user;
  }

  @Override
  public void commitMultiple(List<ManifestCommittable> committables, boolean checkAppendFiles) {
    if (committables.isEmpty()) {
      super.commitMultiple(committables, checkAppendFiles);
    }
    for (ManifestCommittable committable : committables) {
      unused.addLast(new ArrayList<>());
      commitWhatFits(committable, checkAppendFiles);
      while (unused.size() > (committable.identifier() == Long.MAX_VALUE ? 0 : GRACE)) {
        abort(unused.removeFirst());
      }
    }
  }

  private void commitWhatFits(ManifestCommittable committable, boolean checkAppendFiles) {
    try {
      super.commitMultiple(List.of(committable), checkAppendFiles);
    } catch (RuntimeException e) {
      if (!isOvertaken(committable)) {
        throw e;
      }
      Commits.Files files = new Commits(table).files(committable.fileCommittables());
      List<CommitMessageImpl> fitting = new ArrayList<>();
      List<CommitMessage> dropped = new ArrayList<>();
      for (CommitMessageImpl message : Commits.messages(committable).toList()) {
        CompactIncrement compaction = message.compactIncrement();
        if (files.canReplace(message, compaction.compactBefore(), compaction.compactAfter())) {
          fitting.add(compacting(message, compaction));
        } else {
          dropped.add(compacting(message, written(compaction)));
        }
      }
      if (dropped.isEmpty()) {
        throw e;
      }
      unused.getLast().addAll(dropped);
      commitWhatFits(Commits.with(committable, fitting.stream()), false);
    }
  }

  /**
   * Whether the new records are in and the compaction is not. Paimon commits them in that order.
   */
  private boolean isOvertaken(ManifestCommittable committable) {
    Optional<Snapshot> last =
        table
            .snapshotManager()
            .latestSnapshotOfUser(user)
            .filter(snapshot -> snapshot.commitIdentifier() == committable.identifier());
    return last.isPresent()
        ? last.get().commitKind() == Snapshot.CommitKind.APPEND
        : Commits.messages(committable).allMatch(m -> m.newFilesIncrement().isEmpty());
  }

  /** Leaves out the files that only moved to another level. */
  private static CompactIncrement written(CompactIncrement compaction) {
    Set<String> old =
        compaction.compactBefore().stream().map(DataFileMeta::fileName).collect(Collectors.toSet());
    return new CompactIncrement(
        List.of(),
        compaction.compactAfter().stream().filter(file -> !old.contains(file.fileName())).toList(),
        List.of());
  }

  private static CommitMessageImpl compacting(CommitMessage in, CompactIncrement compaction) {
    return new CommitMessageImpl(
        in.partition(), in.bucket(), in.totalBuckets(), DataIncrement.emptyIncrement(), compaction);
  }
}
