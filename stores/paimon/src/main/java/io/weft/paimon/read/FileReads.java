package io.weft.paimon.read;

import io.weft.core.port.TableFeed;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.paimon.KeyValue;
import org.apache.paimon.KeyValueFileStore;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.mergetree.MergeTreeReaders;
import org.apache.paimon.mergetree.compact.IntervalPartition;
import org.apache.paimon.mergetree.compact.MergeFunctionWrapper;
import org.apache.paimon.operation.MergeFileSplitRead;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.DeletionFile;
import org.jspecify.annotations.Nullable;

/** Reads chosen files of one snapshot with Paimon's readers, in the order of their keys. */
final class FileReads {
  final Comparator<InternalRow> keys;

  private final FileStoreTable table;
  private final States states;
  private final @Nullable Snapshot snapshot;

  /** By partition and file name. */
  private final Map<BinaryRow, Map<String, Planned>> plans = new HashMap<>();

  /** What Paimon's own plan adds to a file: its place in the order, and its deletion vector. */
  private record Planned(int rank, @Nullable DeletionFile deletions) {}

  FileReads(FileStoreTable table, States states, @Nullable Snapshot snapshot) {
    this.table = table;
    this.states = states;
    this.snapshot = snapshot;
    this.keys = ((KeyValueFileStore) table.store()).newKeyComparator();
  }

  /** The states that a replica keeps of these files. */
  TableFeed.Part kept(Bucket bucket, List<DataFileMeta> files) {
    if (states.areRows) {
      return shown(bucket, files);
    }
    return sink ->
        Records.drain(
            folds(bucket, files, states.keyFilter),
            fold -> {
              if (states.isWanted(fold)) {
                sink.accept(states.of(fold));
              }
            });
  }

  /** The states of these files that the query shows. */
  TableFeed.Part shown(Bucket bucket, List<DataFileMeta> files) {
    return sink ->
        Records.drain(
            folds(bucket, files, states.binding.filter),
            fold -> {
              if (states.isShown(fold)) {
                sink.accept(states.of(fold));
              }
            });
  }

  /** Each key's fold as a query of the table would make it, retractions included. */
  RecordReader<KeyValue> folds(Bucket bucket, List<DataFileMeta> files, @Nullable Predicate pruning)
      throws IOException {
    List<DataFileMeta> ordered = files;
    List<DeletionFile> vectors = null;
    if (table.coreOptions().deletionVectorsEnabled() || mayTie(files)) {
      Map<String, Planned> plan = plans.computeIfAbsent(bucket.partition(), this::plan);
      Function<DataFileMeta, Planned> planned =
          file -> Objects.requireNonNull(plan.get(file.fileName()));
      ordered =
          files.stream().sorted(Comparator.comparing(planned.andThen(Planned::rank))).toList();
      vectors = ordered.stream().map(planned).map(Planned::deletions).toList();
    }
    return newRead(pruning)
        .createMergeReader(bucket.partition(), bucket.number(), ordered, vectors, true);
  }

  boolean mayTie(List<DataFileMeta> files) {
    return BucketChange.mayTie(files, keys, table.coreOptions().needLookup());
  }

  /** The files' records as they were written, one file after the other. */
  RecordReader<KeyValue> records(Bucket bucket, List<DataFileMeta> files) throws IOException {
    return newRead(states.keyFilter)
        .createNoMergeReader(bucket.partition(), bucket.number(), files, null, true);
  }

  /** Each key's records, in the order in which Paimon folds them. */
  RecordReader<List<KeyValue>> byKey(Bucket bucket, List<DataFileMeta> files) throws IOException {
    Gathering gathering = new Gathering();
    if (files.size() == 1) {
      return records(bucket, files).transform(gathering::only);
    }
    MergeFileSplitRead read = newRead(null);
    return MergeTreeReaders.readerForMergeTree(
        new IntervalPartition(files, keys).partition(),
        file -> records(bucket, List.of(file)),
        keys,
        read.createUdsComparator(),
        gathering,
        read.mergeSorter());
  }

  private MergeFileSplitRead newRead(@Nullable Predicate pruning) {
    return ((KeyValueFileStore) table.store())
        .newRead()
        .withReadType(states.readType)
        .withFilter(pruning);
  }

  private Map<String, Planned> plan(BinaryRow partition) {
    Map<String, Planned> byFile = new HashMap<>();
    var reader = table.newSnapshotReader().withSnapshot(Objects.requireNonNull(snapshot));
    for (DataSplit split :
        reader.withPartitionFilter(List.of(partition)).dropStats().read().dataSplits()) {
      List<DeletionFile> vectors = split.deletionFiles().orElse(null);
      for (int i = 0; i < split.dataFiles().size(); i++) {
        byFile.put(
            split.dataFiles().get(i).fileName(),
            new Planned(byFile.size(), vectors == null ? null : vectors.get(i)));
      }
    }
    return byFile;
  }

  /** A key's records come from different files, so all are valid together. */
  private static final class Gathering implements MergeFunctionWrapper<List<KeyValue>> {
    private final List<KeyValue> records = new ArrayList<>();

    List<KeyValue> only(KeyValue record) {
      reset();
      add(record);
      return records;
    }

    @Override
    public void reset() {
      records.clear();
    }

    @Override
    public void add(KeyValue record) {
      records.add(record);
    }

    @Override
    public List<KeyValue> getResult() {
      return records;
    }
  }
}
