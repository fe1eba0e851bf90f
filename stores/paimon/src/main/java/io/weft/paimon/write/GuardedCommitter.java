package io.weft.paimon.write;

import io.weft.core.library.Library;
import io.weft.core.state.StateFormat;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.paimon.Snapshot;
import org.apache.paimon.Snapshot.CommitKind;
import org.apache.paimon.flink.sink.Committable;
import org.apache.paimon.flink.sink.Committer;
import org.apache.paimon.flink.sink.StoreCommitter;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.SimpleFileEntry;
import org.apache.paimon.operation.FileStoreCommitImpl;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.sink.CommitPreCallback;
import org.apache.paimon.table.sink.TableCommitImpl;

/**
 * Paimon's committer, which asks {@link Rivals} twice. It asks before a checkpoint, so that files
 * which cannot be committed seldom get into the job's state. And it asks inside each attempt to
 * commit, which succeeds only if no other snapshot has come since.
 */
final class GuardedCommitter extends StoreCommitter {
  /** Covers {@link SumGuard} too, which is in the same operator. */
  static final StateFormat FORMAT = new StateFormat("a wide table's committer", 'G', 1);

  private final FileStoreTable table;
  private final Commits commits;
  private final String user;

  /** The snapshot up to which the checkpoint's files had no rival. */
  private final ListState<Long> cleared;

  private final Map<Long, ManifestCommittable> pending = new HashMap<>();
  private Rivals rivals;
  private boolean recovering;

  private GuardedCommitter(
      FileStoreTable table, TableCommitImpl commit, Committer.Context context, long planned)
      throws Exception {
    super(table, commit, context);
    this.table = table;
    commits = new Commits(table);
    user = context.commitUser();
    FORMAT.keepIn(context.stateStore()::getListState);
    cleared =
        context
            .stateStore()
            .getListState(new ListStateDescriptor<>("weft-cleared", LongSerializer.INSTANCE));
    recovering = context.streamingCheckpointEnabled();
    // Without checkpoints, the committer may start when the writers have long finished.
    long start = recovering ? commits.latest() : planned;
    for (long snapshot : cleared.get()) {
      start = snapshot;
    }
    rivals = new Rivals(table, user, start, /* restartHelps= */ false);
    callbacksOf(commit).add(new Guard());
  }

  /** Guards the committers of {@code paimon} where the table needs it. */
  static Committer.Factory<Committable, ManifestCommittable> around(
      Committer.Factory<Committable, ManifestCommittable> paimon, FileStoreTable table) {
    if (!Rivals.matter(table)) {
      return paimon;
    }
    long planned = new Commits(table).latest();
    return context -> {
      TableCommitImpl commit =
          table
              .newCommit(context.commitUser())
              .ignoreEmptyCommit(!context.streamingCheckpointEnabled());
      try {
        return new GuardedCommitter(table, commit, context, planned);
      } catch (Exception e) {
        throw new IllegalStateException("Cannot start committing to " + table.fullName() + ".", e);
      }
    };
  }

  @Override
  public ManifestCommittable combine(
      long checkpoint, long watermark, ManifestCommittable into, List<Committable> committables) {
    pending.put(checkpoint, into);
    return super.combine(checkpoint, watermark, into, committables);
  }

  @Override
  public void snapshotState() throws Exception {
    super.snapshotState();
    long latest = commits.latest();
    rivals.readUpTo(latest);
    for (CommitMessageImpl message :
        pending.values().stream().flatMap(Commits::messages).toList()) {
      if (!message.newFilesIncrement().isEmpty()) {
        rivals.check(CommitKind.APPEND, message.partition());
      }
      if (!message.compactIncrement().isEmpty()) {
        rivals.check(CommitKind.COMPACT, message.partition());
      }
    }
    cleared.update(List.of(latest));
  }

  @Override
  public void commit(List<ManifestCommittable> committables)
      throws IOException, InterruptedException {
    super.commit(committables);
    committables.forEach(done -> pending.remove(done.identifier()));
  }

  /** Paimon calls this first with the restored commits, and again at the end of the input. */
  @Override
  public int filterAndCommit(
      List<ManifestCommittable> committables, boolean checkAppendFiles, boolean recoverMarks) {
    if (!recovering) {
      int count = super.filterAndCommit(committables, checkAppendFiles, recoverMarks);
      committables.forEach(done -> pending.remove(done.identifier()));
      return count;
    }
    recovering = false;
    long latest = commits.latest();
    if (!committables.isEmpty()) {
      rivals.readUpTo(latest);
    }
    int count =
        super.filterAndCommit(
            committables.stream().map(rivals::salvage).toList(), checkAppendFiles, recoverMarks);
    rivals = new Rivals(table, user, latest, /* restartHelps= */ true);
    return count;
  }

  /** Paimon has no option that adds to these. */
  @SuppressWarnings("unchecked")
  private static List<CommitPreCallback> callbacksOf(TableCommitImpl commit) {
    try {
      Field inner = Library.PAIMON.field(TableCommitImpl.class, "commit");
      Field callbacks = Library.PAIMON.field(FileStoreCommitImpl.class, "commitPreCallbacks");
      return (List<CommitPreCallback>) callbacks.get(inner.get(commit));
    } catch (ReflectiveOperationException e) {
      throw Library.PAIMON.mismatch(e);
    }
  }

  private final class Guard implements CommitPreCallback {
    @Override
    public void call(
        List<SimpleFileEntry> base,
        List<ManifestEntry> changes,
        List<IndexManifestEntry> indexes,
        Snapshot next) {
      rivals.readUpTo(next.id() - 1);
      changes.forEach(change -> rivals.check(next.commitKind(), change.partition()));
    }

    @Override
    public void close() {}
  }
}
