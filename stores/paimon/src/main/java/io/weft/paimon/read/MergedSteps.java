package io.weft.paimon.read;

import io.weft.core.port.TableFeed;
import io.weft.core.port.TableHistory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.KeyValue;
import org.apache.paimon.Snapshot.CommitKind;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.flink.FlinkRowWrapper;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.mergetree.compact.ReducerMergeFunctionWrapper;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.PrimaryKeyTableUtils;
import org.apache.paimon.utils.UserDefinedSeqComparator;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a replica equal to Paimon's own read of each snapshot, with no changelog. New records are
 * merged onto the replica's state where {@link Folding} shows that to be the same. Other keys are
 * read back, as are those whose row a compaction may have changed.
 */
final class MergedSteps implements Steps {
  private final FileStoreTable table;
  private final CoreOptions options;
  private final States states;
  private final Folding folding;
  private final boolean deduplicates;
  private final boolean patches;
  private final ReducerMergeFunctionWrapper merge;
  private final @Nullable UserDefinedSeqComparator sequence;
  private final KeyValue stored = new KeyValue();

  MergedSteps(FileStoreTable table, States states) {
    this.table = table;
    this.options = table.coreOptions();
    this.states = states;
    this.folding = Folding.of(table, states.readType);
    this.deduplicates = options.mergeEngine() == CoreOptions.MergeEngine.DEDUPLICATE;
    this.patches = options.mergeEngine() == CoreOptions.MergeEngine.PARTIAL_UPDATE;
    this.merge =
        new ReducerMergeFunctionWrapper(
            PrimaryKeyTableUtils.createMergeFunctionFactory(table.schema())
                .create(states.readType));
    this.sequence = UserDefinedSeqComparator.create(states.readType, options);
  }

  @Override
  public TableFeed.Part states(FileReads reads, Bucket bucket, List<DataFileMeta> files) {
    return reads.kept(bucket, files);
  }

  @Override
  public void read(Step step, TableHistory.Changes changes) throws IOException {
    CommitKind kind = step.snapshot().commitKind();
    boolean compacts = kind == CommitKind.COMPACT && table.bucketMode() != BucketMode.POSTPONE_MODE;
    if (!compacts && kind != CommitKind.APPEND) {
      compare(step, step.buckets(), changes);
    } else if (!deduplicates || !table.schema().crossPartitionUpdate()) {
      readInPlace(step, compacts, changes);
    } else if (compacts) {
      compare(step, step.buckets().stream().filter(b -> mayAlterAny(step, b)).toList(), changes);
    } else if (step.buckets().stream().allMatch(this::merges)) {
      readMoves(step, changes);
    } else {
      compare(step, step.buckets(), changes);
    }
  }

  /** Reads a commit in which every key stays in its bucket. */
  private void readInPlace(Step step, boolean compacts, TableHistory.Changes changes)
      throws IOException {
    List<BucketChange> tied = new ArrayList<>();
    for (BucketChange change : step.buckets()) {
      if (!folding.commutes()
          && (step.after().mayTie(change.before()) || step.after().mayTie(change.after()))) {
        tied.add(change);
      } else if (compacts) {
        readCompacted(step, change, changes);
      } else {
        readAdded(step, change, changes);
      }
    }
    compare(step, tied, changes);
  }

  private boolean merges(BucketChange change) {
    boolean retracts = change.after().stream().anyMatch(BucketChange::hasRetractions);
    return retracts
        ? folding.resumesRetracted() && change.addsNewest()
        : folding.commutes() || (folding.resumes() && change.addsNewest());
  }

  @SuppressWarnings(
      "ReferenceEquality") // A fold that changes nothing returns the stored record itself.
  private void readAdded(Step step, BucketChange change, TableHistory.Changes changes)
      throws IOException {
    boolean merges = merges(change);
    forEachKey(
        step,
        change.bucket(),
        change.added(),
        change.after(),
        (records, back) -> {
          KeyValue last = records.get(records.size() - 1);
          if (changes.seek(states.of(last))) {
            KeyValue fold =
                !merges ? null : states.areRows ? last : fold(changes.stored(), records);
            if (fold != stored) {
              set(fold == null ? back.find(last.key()) : fold, changes);
            }
          }
        });
  }

  /** Null if the state does not tell enough, as when a record belongs before its end. */
  private @Nullable KeyValue fold(@Nullable RowData state, List<KeyValue> records) {
    merge.reset();
    if (state != null) {
      InternalRow row = new FlinkRowWrapper(state);
      stored.replace(records.get(0).key(), row.getRowKind(), row);
      KeyValue decisive = records.get(deduplicates ? records.size() - 1 : 0);
      if (sequence != null && sequence.compare(decisive.value(), row) < 0) {
        return deduplicates ? stored : null;
      }
      // A partial update remembers whether a row was ever inserted, which its retraction hides.
      if (patches && !stored.isAdd() && !records.stream().allMatch(KeyValue::isAdd)) {
        return null;
      }
      merge.add(stored);
    }
    records.forEach(merge::add);
    return merge.getResult();
  }

  /** A deduplicating table moves a key to another partition by a retraction in the former one. */
  private void readMoves(Step step, TableHistory.Changes changes) throws IOException {
    List<TableFeed.Part> shown = new ArrayList<>();
    List<TableFeed.Part> gone = new ArrayList<>();
    for (BucketChange change : step.buckets()) {
      shown.add(step.after().shown(change.bucket(), change.added()));
      gone.add(keys ->
          Records.drain(
              step.after().records(change.bucket(), change.added()),
              record -> {
                if (!states.isShown(record)) {
                  keys.accept(states.of(record));
                }
              }));
    }
    changes.replace(shown, gone);
  }

  /** Whether a compaction may have changed keys that have no retraction. */
  private boolean mayAlterAny(Step step, BucketChange change) {
    return options.recordLevelExpireTime() != null
        || !folding.associates()
        || !(folding.commutes()
            || change.mergesNeighbours(step.after().keys, deduplicates || options.needLookup()));
  }

  private void readCompacted(Step step, BucketChange change, TableHistory.Changes changes)
      throws IOException {
    boolean any = mayAlterAny(step, change);
    if (!any && states.areRows && folding.associatesRetracted()) {
      return;
    }
    if (options.deletionVectorsEnabled()
        && options.recordLevelExpireTime() == null
        && !folding.commutes()) {
      readLookedUp(step, change, changes);
    } else if (any) {
      readBack(step, change.bucket(), change.removed(), change.after(), changes);
    } else if (!folding.associatesRetracted() || !change.keepsRetractions(step.after().keys)) {
      readRetracted(step, change, changes);
    }
  }

  /**
   * With deletion vectors a compaction merges only the keys of level 0, and writes their whole
   * rows. It may bring a deleted row back into the merge, so those rows are always read.
   */
  private void readLookedUp(Step step, BucketChange change, TableHistory.Changes changes)
      throws IOException {
    List<DataFileMeta> after = change.after();
    readBack(
        step,
        change.bucket(),
        change.removed().stream().filter(file -> file.level() == 0).toList(),
        after.stream().anyMatch(file -> file.level() == 0) ? after : change.added(),
        changes);
  }

  private void readRetracted(Step step, BucketChange change, TableHistory.Changes changes)
      throws IOException {
    boolean lastWins = deduplicates && folding.associatesRetracted();
    forEachKey(
        step,
        change.bucket(),
        change.rewritten().stream().filter(BucketChange::hasRetractions).toList(),
        change.after(),
        (records, back) -> {
          if (!records.stream().allMatch(KeyValue::isAdd)
              && changes.seek(states.of(records.get(0)))
              && (!lastWins || isRetraction(changes.stored()))) {
            set(back.find(records.get(0).key()), changes);
          }
        });
  }

  /** Sets each key of the {@code changed} files to its fold in the {@code searched} ones. */
  private void readBack(
      Step step,
      Bucket bucket,
      List<DataFileMeta> changed,
      List<DataFileMeta> searched,
      TableHistory.Changes changes)
      throws IOException {
    forEachKey(
        step,
        bucket,
        changed,
        searched,
        (records, back) -> {
          if (changes.seek(states.of(records.get(0)))) {
            set(back.find(records.get(0).key()), changes);
          }
        });
  }

  private static boolean isRetraction(@Nullable RowData state) {
    return state != null && new FlinkRowWrapper(state).getRowKind().isRetract();
  }

  private void set(@Nullable KeyValue fold, TableHistory.Changes changes) throws IOException {
    changes.set(fold != null && states.isKept(fold) ? states.of(fold) : null);
  }

  private interface KeyAction {
    void accept(List<KeyValue> records, ReadBack back) throws IOException;
  }

  private void forEachKey(
      Step step,
      Bucket bucket,
      List<DataFileMeta> changed,
      List<DataFileMeta> searched,
      KeyAction action)
      throws IOException {
    try (ReadBack back = new ReadBack(table, step.after(), bucket, changed, searched)) {
      Records.drain(
          step.after().byKey(bucket, changed),
          records -> {
            if (states.isWanted(records.get(0))) {
              action.accept(records, back);
            }
          });
    }
  }
}
