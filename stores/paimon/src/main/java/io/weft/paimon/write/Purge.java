package io.weft.paimon.write;

import io.weft.core.group.Group;
import io.weft.core.group.WideTable;
import io.weft.paimon.WideLayout;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.flink.utils.JavaTypeInfo;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.CloseableIterator;
import org.apache.paimon.utils.InternalRowPartitionComputer;
import org.apache.paimon.utils.TypeUtils;

/**
 * Removes the rows of a wide table whose groups are all absent. A Flink job rewrites the files that
 * hold any, and one commit swaps exactly those files, so what writers add meanwhile stays.
 */
public final class Purge implements Serializable {

  private static final long serialVersionUID = 1L;
  private static final String USER = "weft-purge-";

  /**
   * What a purge has done.
   *
   * @param removed the rows that are gone
   * @param skipped the rows that stay, as another job compacted their files meanwhile
   */
  public record Result(long removed, long skipped) {}

  /** Swaps some files for ones that lack this many rows. */
  record Rewrite(CommitMessageImpl swap, long rows) implements Serializable {}

  private final FileStoreTable table;
  private final Predicate inUse;

  /** Refuses a table that cannot be purged. */
  public Purge(FileStoreTable table) {
    this.table = MergingTable.of(table);
    if (!WideLayout.isWide(table.options())) {
      throw refusal(table, "it is no wide table. Use DELETE");
    }
    if (!Commits.compactionIsOptional(table.coreOptions())) {
      throw refusal(
          table,
          "its compactions write deletion vectors, lookups or a changelog, which a purge would bypass."
              + " Drop old partitions instead");
    }
    inUse = inUse(WideLayout.declaration(table), table.rowType());
  }

  /**
   * An aggregating group is empty when all its sums and counts are 0. Otherwise it is present, or
   * holds a retraction that has overtaken its row.
   */
  private static Predicate inUse(WideTable wide, RowType stored) {
    PredicateBuilder builder = new PredicateBuilder(stored);
    List<Predicate> tests = new ArrayList<>();
    for (Group group : wide.groups()) {
      if (!wide.aggregates(group)) {
        tests.add(builder.isNotNull(stored.getFieldIndex(group.name())));
      }
      List<String> sums = new ArrayList<>(wide.sums(group));
      sums.addAll(WideLayout.countColumns(wide, group));
      for (int column : stored.getFieldIndices(sums)) {
        Object zero = TypeUtils.castFromString("0", stored.getTypeAt(column));
        tests.add(builder.notEqual(column, zero));
      }
    }
    return PredicateBuilder.or(tests);
  }

  /** Whether a snapshot is a purge's, which moves no key to another bucket. */
  static boolean made(Snapshot snapshot) {
    return snapshot.commitUser().startsWith(USER);
  }

  /** Purges the partitions that have these values, and waits for the end. */
  public Result run(StreamExecutionEnvironment env, Map<String, String> partition)
      throws Exception {
    if (!table.partitionKeys().containsAll(partition.keySet())) {
      throw refusal(
          table,
          partition.keySet()
              + " are not all partition columns. Choose from "
              + table.partitionKeys());
    }
    partition.forEach(this::checkValue);
    List<DataSplit> splits = splits(partition);
    // A rewrite under an older schema would leave out the newer columns.
    if (table.schemaManager().latest().orElseThrow().id() != table.schema().id()) {
      throw refusal(table, "another session has just altered it. Call the purge again");
    }
    if (splits.isEmpty()) {
      return new Result(0, 0);
    }
    return commit(
        env.setRuntimeMode(RuntimeExecutionMode.BATCH)
            .fromData(splits, new JavaTypeInfo<>(DataSplit.class))
            .rebalance()
            .map(this::rewrite, new JavaTypeInfo<>(Rewrite.class))
            .filter(rewrite -> rewrite.rows > 0)
            .executeAndCollect("Purge " + table.fullName(), splits.size()));
  }

  private void checkValue(String column, String value) {
    DataType type = table.rowType().getField(column).type();
    try {
      InternalRowPartitionComputer.convertSpecToInternal(
          Map.of(column, value),
          table.rowType().project(column),
          table.coreOptions().partitionDefaultName());
    } catch (RuntimeException e) {
      throw refusal(
          table,
          "'%s' is no value of partition column `%s`. Write one of type %s"
              .formatted(value, column, type.asSQLString()));
    }
  }

  /** Each holds all the files of one range of keys, and is as small as that allows. */
  List<DataSplit> splits(Map<String, String> partition) {
    return table
        .copy(Map.of(CoreOptions.SOURCE_SPLIT_TARGET_SIZE.key(), "1 b"))
        .newSnapshotReader()
        .withPartitionFilter(partition)
        .dropStats()
        .read()
        .dataSplits();
  }

  Rewrite rewrite(DataSplit split) throws Exception {
    long[] unused = {0};
    table
        .newRead()
        .createReader(split)
        .forEachRemaining(row -> unused[0] += inUse.test(row) ? 0 : 1);
    DataIncrement swap =
        unused[0] == 0
            ? DataIncrement.emptyIncrement()
            : new DataIncrement(copyInUse(split), split.dataFiles(), List.of());
    return new Rewrite(
        new CommitMessageImpl(
            split.partition(),
            split.bucket(),
            split.totalBuckets(),
            swap,
            CompactIncrement.emptyIncrement()),
        unused[0]);
  }

  /** The rows come in the order of their keys, so the files make a sorted run for the top level. */
  private List<DataFileMeta> copyInUse(DataSplit split) throws Exception {
    Map<String, String> options = new HashMap<>(table.options());
    options.put(CoreOptions.WRITE_ONLY.key(), "true");
    options.put(CoreOptions.CHANGELOG_PRODUCER.key(), "none");
    // Each row's bucket is given. A fixed count keeps the writer from making an index of them.
    options.put(CoreOptions.BUCKET.key(), "1");
    try (TableWriteImpl<?> write =
            table.copy(table.schema().copy(options)).newWrite(USER).withIgnorePreviousFiles(true);
        CloseableIterator<InternalRow> rows =
            table.newRead().createReader(split).toCloseableIterator()) {
      while (rows.hasNext()) {
        InternalRow row = rows.next();
        if (inUse.test(row)) {
          write.write(row, split.bucket());
        }
      }
      return write.prepareCommit(true, Long.MAX_VALUE).stream()
          .flatMap(message -> ((CommitMessageImpl) message).newFilesIncrement().newFiles().stream())
          .map(file -> file.upgrade(table.coreOptions().numLevels() - 1))
          .toList();
    }
  }

  Result commit(List<Rewrite> rewrites) throws Exception {
    String user = USER + UUID.randomUUID();
    List<Rewrite> fitting = new ArrayList<>(rewrites);
    try (TableCommitImpl commit =
        table.copy(Map.of(CoreOptions.WRITE_ONLY.key(), "true")).newCommit(user)) {
      while (!fitting.isEmpty()) {
        List<CommitMessage> swaps = fitting.stream().<CommitMessage>map(Rewrite::swap).toList();
        try {
          commit.commit(Long.MAX_VALUE, swaps);
          break;
        } catch (RuntimeException e) {
          Commits.Files files = new Commits(table).files(swaps);
          List<Rewrite> overtaken = fitting.stream().filter(r -> !fits(r.swap, files)).toList();
          if (overtaken.isEmpty()
              || table.snapshotManager().latestSnapshotOfUser(user).isPresent()) {
            throw e;
          }
          commit.abort(overtaken.stream().<CommitMessage>map(Rewrite::swap).toList());
          fitting.removeAll(overtaken);
        }
      }
    }
    return new Result(rows(fitting), rows(rewrites) - rows(fitting));
  }

  private static boolean fits(CommitMessageImpl swap, Commits.Files files) {
    DataIncrement change = swap.newFilesIncrement();
    return files.canReplace(swap, change.deletedFiles(), change.newFiles());
  }

  private static long rows(List<Rewrite> rewrites) {
    return rewrites.stream().mapToLong(Rewrite::rows).sum();
  }

  private static ValidationException refusal(FileStoreTable table, String reason) {
    return new ValidationException("Cannot purge " + table.fullName() + ": " + reason + ".");
  }
}
