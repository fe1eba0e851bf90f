package io.weft.paimon.read;

import io.weft.core.group.GroupOptions;
import io.weft.core.port.Buckets;
import io.weft.core.port.ChangeSink;
import io.weft.core.port.Commit;
import io.weft.core.port.RowSink;
import io.weft.core.port.TableFeed;
import io.weft.paimon.Snapshots;
import io.weft.paimon.WideLayout;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.data.RowData;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.flink.lookup.PartitionLoader;
import org.apache.paimon.partition.PartitionPredicate;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.jspecify.annotations.Nullable;

/** A query's table at one snapshot, under the table's latest schema. */
final class Version {
  /** Options that a hint may set, and that carry over to the table's later schemas. */
  private static final List<String> READ_OPTIONS =
      List.of("path", "branch", "scan.", "read.", "lookup.", "blob-as-descriptor");

  /** Options that would start a scan elsewhere, or make it write to the table. */
  private static final List<String> IGNORED_OPTIONS =
      List.of(
          "scan.mode",
          "log.scan",
          "scan.snapshot-id",
          "scan.tag-name",
          "scan.version",
          "scan.timestamp",
          "scan.watermark",
          "scan.file-creation-time-millis",
          "scan.creation-time-millis",
          "scan.plan-auto-tag-for-read",
          "incremental-",
          "consumer-id");

  private final PaimonQuery query;
  final FileStoreTable table;
  final Binding binding;

  /** Null if nothing has been written to the table. */
  final @Nullable Snapshot snapshot;

  /** What {@code scan.partitions} selects at this snapshot; null for all. */
  final @Nullable List<BinaryRow> partitions;

  private Version(PaimonQuery query, @Nullable Snapshot snapshot) throws IOException {
    TableSchema schema = latestSchema(query);
    this.query = query;
    this.snapshot = snapshot;
    this.table = query.table.copy(schema.copy(options(query.table, schema, snapshot)));
    this.binding = new Binding(query, table);
    PartitionLoader loader = snapshot == null ? null : PartitionLoader.of(table);
    if (loader != null) {
      loader.open();
      loader.checkRefresh();
    }
    this.partitions = loader == null ? null : loader.partitions();
  }

  /**
   * The table as it is now.
   *
   * @param known is returned if the table has not moved since
   */
  static Version latest(PaimonQuery query, @Nullable Version known) throws IOException {
    query.table.snapshotManager().invalidateCache();
    Snapshot latest = query.table.snapshotManager().latestSnapshot();
    return known != null && latest != null && identityOf(latest).equals(known.commit().identity())
        ? known
        : new Version(query, latest);
  }

  static Version at(PaimonQuery query, Commit commit) throws IOException {
    Snapshot snapshot = commit.id() == 0 ? null : find(query, commit);
    if (snapshot == null && commit.id() != 0) {
      throw new IOException(
          String.format(
              "Cannot read %s at snapshot %d: it has expired, or the table was replaced.",
              query.name(), commit.id()));
    }
    return new Version(query, snapshot);
  }

  static TableSchema latestSchema(PaimonQuery query) throws IOException {
    return query
        .table
        .schemaManager()
        .latest()
        .orElseThrow(() -> new IOException("Cannot read " + query.name() + ": it is gone."));
  }

  /** The commit's snapshot, unless it has expired or another has taken its id. */
  static @Nullable Snapshot find(PaimonQuery query, Commit commit) {
    Snapshot snapshot = Snapshots.find(query.table, commit.id());
    return snapshot != null && identityOf(snapshot).equals(commit.identity()) ? snapshot : null;
  }

  Commit commit() {
    return snapshot == null ? new Commit(0, "", table.schema().timeMillis()) : commitOf(snapshot);
  }

  static Commit commitOf(Snapshot snapshot) {
    return new Commit(snapshot.id(), identityOf(snapshot), snapshot.timeMillis());
  }

  /** What the query's filter asks of partitions. */
  Optional<PartitionPredicate> filteredPartitions() {
    return binding.filter == null
        ? Optional.empty()
        : PartitionPredicate.splitPartitionPredicatesAndDataPredicates(
                binding.filter, table.rowType(), table.partitionKeys())
            .getLeft();
  }

  /** Manifest lists are named by a UUID. */
  private static String identityOf(Snapshot snapshot) {
    return snapshot.id() + " " + snapshot.deltaManifestList();
  }

  /** The splits that can hold rows of these buckets, which pass the filter and {@code extra}. */
  List<Split> splits(Buckets.Range buckets, @Nullable Predicate extra) {
    if (snapshot == null || (partitions != null && partitions.isEmpty())) {
      return List.of();
    }
    ReadBuilder builder = binding.newReadBuilder().dropStats().withFilter(planningFilter(extra));
    if (partitions != null) {
      builder =
          builder.withPartitionFilter(
              PartitionPredicate.fromMultiple(table.schema().logicalPartitionType(), partitions));
    }
    return builder.newScan().plan().splits().stream()
        .filter(split -> mayHold(split, buckets))
        .toList();
  }

  /** The rows of those splits, the largest first. */
  TableFeed.Snapshot rows(Buckets.Range buckets, @Nullable Predicate extra) {
    List<Split> splits = splits(buckets, extra);
    return new TableFeed.Snapshot(
        commit(),
        splits.stream().mapToLong(Split::rowCount).sum(),
        splits.stream()
            .sorted(Comparator.comparingLong(Split::rowCount).reversed())
            .<TableFeed.Part>map(split -> rows -> read(split, extra, rows))
            .toList());
  }

  /** Whether the split is in these buckets, or its buckets are not the ones that were planned. */
  boolean mayHold(Split split, Buckets.Range buckets) {
    return !(split instanceof DataSplit data)
        || buckets.contains(data.bucket())
        || !PaimonBuckets.areAsPlanned(query.table, table, data.totalBuckets());
  }

  /** Delivers the split's rows that pass the filter. Those that fail {@code extra} may come too. */
  void read(Split split, @Nullable Predicate extra, RowSink rows) throws IOException {
    binding.read(
        split,
        PredicateBuilder.andNullable(binding.filter, extra),
        new ChangeSink() {
          @Override
          public void upsert(RowData row) throws IOException {
            rows.accept(row);
          }

          @Override
          public void delete(RowData row) {}
        });
  }

  /**
   * With deletion vectors, Paimon prunes files by value as if each held whole rows. That is not so
   * for the patches in level 0, which this reads too.
   */
  private @Nullable Predicate planningFilter(@Nullable Predicate extra) {
    Predicate filter = PredicateBuilder.andNullable(binding.filter, extra);
    CoreOptions options = table.coreOptions();
    if (filter == null
        || table.primaryKeys().isEmpty()
        || !options.deletionVectorsEnabled()
        || options.mergeEngine() == CoreOptions.MergeEngine.DEDUPLICATE) {
      return filter;
    }
    return ExactFilters.onKey(filter, table);
  }

  private static Map<String, String> options(
      FileStoreTable table, TableSchema latest, @Nullable Snapshot snapshot) {
    TableSchema planned = table.schema();
    boolean sameSchema = planned.id() == latest.id() && planned.timeMillis() == latest.timeMillis();
    Map<String, String> options = new HashMap<>(latest.options());
    planned
        .options()
        .forEach((key, value) -> {
          if (sameSchema || READ_OPTIONS.stream().anyMatch(key::startsWith)) {
            options.put(key, value);
          }
        });
    if (latest.id() > planned.id() && WideLayout.isWide(planned.options())) {
      // A hint that changes the join goes on applying.
      Map<String, String> unhinted = table.schemaManager().schema(planned.id()).options();
      for (String key : List.of(GroupOptions.JOIN.key(), GroupOptions.REQUIRED.key())) {
        String value = planned.options().get(key);
        if (value != null && !value.equals(unhinted.get(key))) {
          options.put(key, value);
        }
      }
    }
    options.keySet().removeIf(key -> IGNORED_OPTIONS.stream().anyMatch(key::startsWith));
    if (snapshot != null) {
      options.put(CoreOptions.SCAN_SNAPSHOT_ID.key(), Long.toString(snapshot.id()));
    }
    // Level 0 is always read, so rows count from their commit and a compaction changes nothing.
    options.put(CoreOptions.BATCH_SCAN_MODE.key(), CoreOptions.BatchScanMode.COMPACT.toString());
    // Small splits spread over the loading threads.
    options.put(CoreOptions.SOURCE_SPLIT_TARGET_SIZE.key(), "4 mb");
    options.put(CoreOptions.SOURCE_SPLIT_OPEN_FILE_COST.key(), "1 mb");
    return options;
  }
}
