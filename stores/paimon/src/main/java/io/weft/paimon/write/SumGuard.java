package io.weft.paimon.write;

import io.weft.core.group.Group;
import io.weft.core.group.GroupOptions;
import io.weft.core.group.WideTable;
import io.weft.paimon.WideLayout;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.array.LongPrimitiveArraySerializer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.paimon.Snapshot;
import org.apache.paimon.flink.sink.Committable;
import org.apache.paimon.flink.sink.Committer;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.RowType;

/**
 * Keeps a job from adding to sums that hold rows of which its state knows nothing. Such a job has
 * most likely been started again, and is about to count them twice.
 *
 * <p>A job <em>claims</em> a summing group with the first files that it has for it, which it may
 * only while the table holds no rows of that group. Claims are state. A restored job loses its
 * claim to each group that it had gone on writing after that checkpoint.
 */
final class SumGuard implements Committer<Committable, ManifestCommittable> {

  private final Committer<Committable, ManifestCommittable> guarded;
  private final FileStoreTable table;
  private final RowType type;
  private final Commits commits;
  private final StoredStamps stamps;
  private final List<Group> summing;
  private final boolean adds;
  private final boolean backfill;

  /** By the field id of the group's stamp, which outlives a rename. */
  private final Set<Integer> claims = new HashSet<>();

  /** The last checkpoint that had files. */
  private long checkpoint = Long.MIN_VALUE;

  private final ListState<Integer> keptClaims;

  /** One pair: the table's latest snapshot, and {@link #checkpoint}. */
  private final ListState<long[]> keptPlace;

  private SumGuard(
      Committer<Committable, ManifestCommittable> guarded,
      FileStoreTable table,
      boolean backfill,
      Context context)
      throws Exception {
    this.guarded = guarded;
    this.table = table;
    this.backfill = backfill;
    type = table.rowType();
    commits = new Commits(table);
    stamps = new StoredStamps(table);
    summing = summingGroups(table);
    adds = Configuration.fromMap(table.options()).get(GroupOptions.ADD_TO_SUMS);
    GuardedCommitter.FORMAT.keepIn(context.stateStore()::getListState);
    keptClaims =
        context
            .stateStore()
            .getListState(new ListStateDescriptor<>("weft-sums-claims", IntSerializer.INSTANCE));
    keptPlace =
        context
            .stateStore()
            .getListState(
                new ListStateDescriptor<>(
                    "weft-sums-place", LongPrimitiveArraySerializer.INSTANCE));
    restore(context.commitUser());
  }

  /** Guards the committers of {@code inner} if the table has a sum. */
  static Factory<Committable, ManifestCommittable> around(
      Factory<Committable, ManifestCommittable> inner, FileStoreTable table, boolean backfill) {
    if (summingGroups(table).isEmpty()) {
      return inner;
    }
    return context -> {
      try {
        return new SumGuard(inner.create(context), table, backfill, context);
      } catch (Exception e) {
        throw new IllegalStateException("Cannot guard the sums of " + table.fullName() + ".", e);
      }
    };
  }

  private static List<Group> summingGroups(FileStoreTable table) {
    WideTable wide = WideLayout.declaration(table);
    return wide.groups().stream().filter(group -> !wide.sums(group).isEmpty()).toList();
  }

  private void restore(String user) throws Exception {
    keptClaims.get().forEach(claims::add);
    for (long[] place : keptPlace.get()) {
      checkpoint = place[1];
      dropClaimsWrittenAfter(place[0], user);
      return;
    }
    // A batch job's committer can fail after its commit, and Paimon then skips the repeat.
    if (table.snapshotManager().latestSnapshotOfUser(user).isPresent()) {
      summing.forEach(group -> claims.add(idOf(group)));
    }
  }

  private void dropClaimsWrittenAfter(long known, String user) {
    for (long id = commits.latest(); id > known && !claims.isEmpty(); id--) {
      Snapshot snapshot = commits.find(id);
      if (snapshot == null) {
        return;
      }
      if (snapshot.commitUser().equals(user)
          && snapshot.commitKind() == Snapshot.CommitKind.APPEND
          && snapshot.commitIdentifier() > checkpoint) {
        List<DataFileMeta> files =
            commits.changes(snapshot).stream().map(ManifestEntry::file).toList();
        summing.stream()
            .filter(group -> holds(files.stream(), group))
            .forEach(group -> claims.remove(idOf(group)));
      }
    }
  }

  /** Called before the files get into a checkpoint or a commit. */
  private ManifestCommittable claim(ManifestCommittable next) {
    checkpoint = Math.max(checkpoint, next.identifier());
    for (Group group : summing) {
      if (!claims.contains(idOf(group))
          && holds(
              Commits.messages(next).flatMap(m -> m.newFilesIncrement().newFiles().stream()),
              group)) {
        checkUnwritten(group);
        claims.add(idOf(group));
      }
    }
    return next;
  }

  /**
   * A backfill's stamps are negative. Its rows are history, which a live stream does not repeat.
   */
  private void checkUnwritten(Group group) {
    if (!adds
        && stamps.highest(stamps.current(), List.of(group)).anyMatch(s -> backfill || s >= 0)) {
      throw new SuppressRestartsException(
          new IllegalStateException(
              String.format(
                  "Cannot add to the sums of '%s' in %s: they hold rows that this job's state does"
                      + " not know of, and a row that it reads again would count twice. Restore the"
                      + " job from its last checkpoint, or write to an empty table. If all its rows"
                      + " are new, set '%s' = 'true'.",
                  group.optionKey(), table.fullName(), GroupOptions.ADD_TO_SUMS.key())));
    }
  }

  private boolean holds(Stream<DataFileMeta> files, Group group) {
    return stamps.highest(files, List.of(group)).findAny().isPresent();
  }

  private int idOf(Group group) {
    return type.getField(WideLayout.stampColumn(group)).id();
  }

  @Override
  public ManifestCommittable combine(long id, long watermark, List<Committable> committables)
      throws IOException {
    return claim(guarded.combine(id, watermark, committables));
  }

  @Override
  public ManifestCommittable combine(
      long id, long watermark, ManifestCommittable into, List<Committable> committables) {
    return claim(guarded.combine(id, watermark, into, committables));
  }

  @Override
  public void snapshotState() throws Exception {
    guarded.snapshotState();
    keptClaims.update(List.copyOf(claims));
    keptPlace.update(List.of(new long[] {commits.latest(), checkpoint}));
  }

  @Override
  public boolean forceCreatingSnapshot() {
    return guarded.forceCreatingSnapshot();
  }

  @Override
  public void commit(List<ManifestCommittable> committables)
      throws IOException, InterruptedException {
    guarded.commit(committables);
  }

  @Override
  public int filterAndCommit(
      List<ManifestCommittable> committables, boolean checkAppendFiles, boolean recoverMarks)
      throws IOException {
    return guarded.filterAndCommit(committables, checkAppendFiles, recoverMarks);
  }

  @Override
  public Map<Long, List<Committable>> groupByCheckpoint(Collection<Committable> committables) {
    return guarded.groupByCheckpoint(committables);
  }

  @Override
  public void close() throws Exception {
    guarded.close();
  }
}
