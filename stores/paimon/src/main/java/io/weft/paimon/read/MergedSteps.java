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
    // Only this engine moves a key to another partition, by a retraction in the former one.
    boolean keysMove = deduplicates && table.schema().crossPartitionUpdate();
    if (kind == CommitKind.COMPACT && table.bucketMode() != BucketMode.POSTPONE_MODE) {
      if (keysMove) {
        compare(step, step.buckets().stream().filter(b -> mayAlterAny(step, b)).toList(), changes);
        return;
      }
      for (BucketChange change : step.buckets()) {
        readCompacted(step, change, changes);
      }
    } else if (kind != CommitKind.APPEND) {
      compare(step, step.buckets(), changes);
    } else if (!keysMove) {
      for (BucketChange change : step.buckets()) {
        readAdded(step, change, changes);
      }
    } else if (step.buckets().stream().allMatch(this::merges)) {
      readMoves(step, changes);
    } else {
      compare(step, step.buckets(), changes);
    }
  }

  private boolean merges(BucketChange change) {
    boolean retracts = change.after().stream().anyMatch(BucketChange::hasRetractions);
    return retracts
        ? folding.resumesRetracted() && change.addsNewest()
        : folding.commutes() || (folding.resumes() && change.addsNewest());
  }

  private void readAdded(Step step, BucketChange change, TableHistory.Changes changes)
      throws IOException {
    boolean merges = merges(change);
    forEachKey(
        step,
        change,
        change.added(),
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

  private void readMoves(Step step, TableHistory.Changes changes) throws IOException {
    List<TableFeed.Part> shown = new ArrayList<>();
    List<TableFeed.Part> gone = new ArrayList<>();
    for (BucketChange change : step.buckets()) {
      shown.add(step.after().shown(change.bucket(), change.added()));
      gone.add(
          keys ->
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
    boolean vectors = options.deletionVectorsEnabled();
    if (!any
        && folding.associatesRetracted()
        && (states.areRows || (!vectors && change.keepsRetractions(step.after().keys)))) {
      return;
    }
    // With deletion vectors only level 0 holds retractions.
    boolean noneLeft = vectors && change.after().stream().allMatch(file -> file.level() > 0);
    forEachKey(
        step,
        change,
        any
            ? change.removed()
            : change.rewritten().stream().filter(BucketChange::hasRetractions).toList(),
        (records, back) -> {
          KeyValue first = records.get(0);
          if ((!any && records.stream().allMatch(KeyValue::isAdd))
              || !changes.seek(states.of(first))) {
            return;
          }
          if (any || !deduplicates || !folding.associatesRetracted()) {
            set(back.find(first.key()), changes);
          } else if (isRetraction(changes.stored())) {
            set(noneLeft ? null : back.find(first.key()), changes);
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
      Step step, BucketChange change, List<DataFileMeta> files, KeyAction action)
      throws IOException {
    try (ReadBack back = new ReadBack(table, step.after(), change, files)) {
      Records.drain(
          step.after().byKey(change.bucket(), files),
          records -> {
            if (states.isWanted(records.get(0))) {
              action.accept(records, back);
            }
          });
    }
  }
}
