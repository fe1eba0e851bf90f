package io.weft.paimon.read;

import io.weft.core.port.TableFeed;
import io.weft.core.port.TableHistory;
import io.weft.core.row.RowEncoder;
import io.weft.paimon.WideLayout;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.CoreOptions.ChangelogProducer;
import org.apache.paimon.KeyValue;
import org.apache.paimon.Snapshot;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * The changes that a table's own changelog producer has written. A row counts from when it reaches
 * the levels that the producer tells of. A commit with no changelog, such as an overwrite, is found
 * by comparing its buckets.
 */
final class ProducedSteps implements Steps {
  private final States states;
  private final Inventory inventory;
  private final boolean lookup;
  private final int lowestToldLevel;
  private final RowEncoder encoder;

  /** The shown row of the {@code -U} that was read last. */
  private @Nullable RowData before;

  ProducedSteps(CoreOptions options, States states, Inventory inventory) {
    this.states = states;
    this.inventory = inventory;
    this.lookup = options.changelogProducer() == ChangelogProducer.LOOKUP;
    this.lowestToldLevel = lookup ? 1 : options.numLevels() - 1;
    RowType type = states.shape.type();
    this.encoder = new RowEncoder(type, IntStream.range(0, type.getFieldCount()).boxed().toList());
  }

  /** Whether a table of these stored options has all changes, with true before-images, on file. */
  static boolean suit(FileStoreTable table, CoreOptions stored) {
    return Set.of(ChangelogProducer.LOOKUP, ChangelogProducer.FULL_COMPACTION)
            .contains(stored.changelogProducer())
        && stored.toMap().entrySet().stream()
            .noneMatch(option ->
                option.getKey().matches("changelog-producer\\..*ignore.*")
                    && !option.getValue().equalsIgnoreCase("false"))
        // Its lookup can find a row that a vector has deleted, and retract it again.
        && (!stored.deletionVectorsEnabled() || WideLayout.isWide(stored.toMap()))
        && stored.recordLevelExpireTime() == null
        && !table.schema().crossPartitionUpdate();
  }

  @Override
  public TableFeed.Part states(FileReads reads, Bucket bucket, List<DataFileMeta> files) {
    return reads.shown(bucket, files.stream().filter(this::isTold).toList());
  }

  @Override
  public void read(Step step, TableHistory.Changes changes) throws IOException {
    boolean compacts = step.snapshot().commitKind() == Snapshot.CommitKind.COMPACT;
    if (!compacts || step.snapshot().changelogManifestList() == null) {
      compare(step, step.buckets().stream().filter(b -> mayDiffer(b, compacts)).toList(), changes);
      return;
    }
    for (var files : inventory.changelog(step.snapshot()).entrySet()) {
      Records.drain(
          step.after().records(files.getKey(), files.getValue()), record -> tell(record, changes));
    }
  }

  /** A {@code -U} comes directly before its {@code +U}. */
  private void tell(KeyValue record, TableHistory.Changes changes) throws IOException {
    RowKind kind = record.valueKind();
    RowData row =
        states.binding.shows(record.value())
            ? states.of(record.replaceValueKind(RowKind.INSERT))
            : null;
    switch (kind) {
      case UPDATE_BEFORE -> before = row == null ? null : encoder.encode(row);
      case UPDATE_AFTER -> changes.tell(before, row);
      case INSERT -> changes.tell(null, row);
      case DELETE -> changes.tell(row, null);
    }
  }

  private boolean mayDiffer(BucketChange change, boolean compacts) {
    return (compacts && lookup)
        ? !change.removed().stream().allMatch(this::isTold)
        : Stream.concat(change.added().stream(), change.removed().stream()).anyMatch(this::isTold);
  }

  private boolean isTold(DataFileMeta file) {
    return file.level() >= lowestToldLevel;
  }
}
