package io.weft.paimon.read;

import io.weft.core.port.Buckets;
import io.weft.core.port.Commit;
import io.weft.core.port.TableHistory;
import io.weft.core.row.RowShape;
import io.weft.paimon.Snapshots;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.types.logical.RowType;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.table.FileStoreTable;

/** A primary-key table's snapshots, one by one. It writes nothing but its consumer's file. */
record PaimonHistory(PaimonQuery query) implements TableHistory {
  private static final Duration USUAL_INTERVAL = Duration.ofSeconds(1);

  /**
   * What positions depend on, and so outlives a change to the table.
   *
   * @param buckets by how many keys are dealt to slices; not positive if they are not fixed
   * @param producer whose changelog is read; none if before-images are derived
   * @param schema the id of the schema under which the first rows were emitted
   */
  record Plan(int buckets, CoreOptions.ChangelogProducer producer, long schema) {
    static Plan parse(String text) {
      String[] parts = text.split(" ", -1);
      return new Plan(
          Integer.parseInt(parts[0]),
          CoreOptions.ChangelogProducer.valueOf(parts[1]),
          Long.parseLong(parts[2]));
    }

    String text() {
      return buckets + " " + producer.name() + " " + schema;
    }

    boolean derives() {
      return producer == CoreOptions.ChangelogProducer.NONE;
    }
  }

  @Override
  public String name() {
    return query.name();
  }

  @Override
  public RowType type() {
    return new RowType(query.shape.type().getFields().subList(0, query.shape.selected()));
  }

  @Override
  public RowShape states() {
    try {
      return new States(query).shape;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Duration pollInterval() {
    return query
        .table
        .coreOptions()
        .toConfiguration()
        .getOptional(CoreOptions.CONTINUOUS_DISCOVERY_INTERVAL)
        .orElse(USUAL_INTERVAL);
  }

  @Override
  public Mark start() throws IOException {
    FileStoreTable table = query.table;
    Bookmark start = ScanOptions.start(table);
    Commit commit = new Commit(0, "", 0);
    if (start.snapshot() > 0) {
      Snapshot snapshot = Snapshots.find(table, start.snapshot());
      if (snapshot == null) {
        throw new IOException(
            String.format(
                "Cannot start the changelog of %s: it needs the rows of snapshot %d, and the table"
                    + " has snapshots %s to %s. Start at another, or with 'scan.mode' = 'latest-full'.",
                name(),
                start.snapshot(),
                table.snapshotManager().earliestSnapshotId(),
                table.snapshotManager().latestSnapshotId()));
      }
      commit = Version.commitOf(snapshot);
    }
    CoreOptions stored = storedOptions();
    Plan plan =
        new Plan(
            stored.bucket(),
            ProducedSteps.suit(table, stored)
                ? stored.changelogProducer()
                : CoreOptions.ChangelogProducer.NONE,
            Version.latestSchema(query).id());
    return new Mark(plan.text(), commit, start.withRows());
  }

  /** The options that writers go by, which no hint on a reader changes. */
  CoreOptions storedOptions() throws IOException {
    return new CoreOptions(Version.latestSchema(query).options());
  }

  @Override
  public void release(Mark mark) throws IOException {
    String consumer = query.table.coreOptions().consumerId();
    if (consumer != null) {
      new Bookmark(mark.commit().id(), mark.withRows()).write(query.table, consumer);
    }
  }

  @Override
  public Optional<Buckets> buckets(String plan) {
    RowShape states = states();
    List<Integer> columns =
        query.table.schema().bucketKeys().stream().map(states.type()::getFieldIndex).toList();
    return states.isUniqueBy(states.primaryKey())
        ? PaimonBuckets.of(query.table, columns, Plan.parse(plan).buckets())
        : Optional.empty();
  }

  @Override
  public Cursor open(Mark mark, Buckets.Range buckets) throws IOException {
    return new HistoryCursor(this, Plan.parse(mark.plan()), mark.commit(), buckets);
  }
}
