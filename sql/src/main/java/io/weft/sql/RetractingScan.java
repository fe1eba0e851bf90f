package io.weft.sql;

import org.apache.paimon.CoreOptions;
import org.apache.paimon.CoreOptions.ChangelogProducer;
import org.apache.paimon.Snapshot;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataTableStreamScan;
import org.apache.paimon.table.source.IncrementalSplit;
import org.apache.paimon.table.source.snapshot.SnapshotReader;
import org.apache.paimon.utils.Filter;

/**
 * Paimon's streaming scan, which also retracts the rows of a partition that is dropped or expires.
 *
 * <p>Such a commit has no changelog, so the files that it removes are read as deletes. Only those
 * levels count whose rows the changelog has already told.
 */
final class RetractingScan extends DataTableStreamScan {

  private final String name;
  private final int lowestToldLevel;

  RetractingScan(FileStoreTable table) {
    super(
        table.schema(),
        table.schemaManager(),
        table.coreOptions(),
        table.newSnapshotReader(),
        table.snapshotManager(),
        table.changelogManager(),
        /* supportStreamingReadOverwrite= */ true,
        table.catalogEnvironment().tableQueryAuth(table.coreOptions()),
        /* hasPk= */ true);
    name = table.fullName();
    CoreOptions options = table.coreOptions();
    lowestToldLevel =
        options.changelogProducer() == ChangelogProducer.LOOKUP ? 1 : options.numLevels() - 1;
    if (options.scanBucket() != null) {
      withBucket(options.scanBucket());
    }
  }

  @Override
  protected SnapshotReader.Plan handleOverwriteSnapshot(Snapshot snapshot) {
    snapshotReader.withSnapshot(snapshot);
    if (snapshotReader.readChanges().splits().stream()
        .anyMatch(split -> !((IncrementalSplit) split).afterFiles().isEmpty())) {
      // A key may have moved to another bucket, whose reader could overtake its retraction.
      throw new IllegalStateException(
          String.format(
              "Cannot read %s as a stream past snapshot %d: it overwrites or rescales the table,"
                  + " and has no changelog. Start the query anew, without its state.",
              name, snapshot.id()));
    }
    snapshotReader.withLevelFilter(level -> level >= lowestToldLevel);
    try {
      return super.handleOverwriteSnapshot(snapshot);
    } finally {
      snapshotReader.withLevelFilter(Filter.alwaysTrue());
    }
  }
}
