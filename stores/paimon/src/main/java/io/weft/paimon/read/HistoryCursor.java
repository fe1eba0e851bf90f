package io.weft.paimon.read;

import io.weft.core.port.Buckets;
import io.weft.core.port.Commit;
import io.weft.core.port.RowSink;
import io.weft.core.port.TableHistory;
import io.weft.core.store.Budget;
import io.weft.paimon.Snapshots;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.table.FileStoreTable;
import org.jspecify.annotations.Nullable;

/** Walks a table's snapshots under the schema that the query was planned with. */
final class HistoryCursor implements TableHistory.Cursor {
  private final PaimonHistory history;
  private final PaimonHistory.Plan plan;
  private final FileStoreTable table;
  private final States states;
  private final Inventory inventory;
  private final Steps steps;
  private Commit commit;
  private FileReads reads;
  private long checkedSchema;
  private @Nullable Snapshot next;

  HistoryCursor(PaimonHistory history, PaimonHistory.Plan plan, Commit at, Buckets.Range buckets)
      throws IOException {
    this.history = history;
    this.plan = plan;
    this.table = history.query().table;
    this.commit = at;
    table.snapshotManager().invalidateCache();
    if (at.id() > 0 && Version.find(history.query(), at) == null) {
      throw lost(at.id());
    }
    Version version = Version.at(history.query(), at);
    checkSchema(version);
    this.states = new States(history.query());
    this.inventory = new Inventory(version, plan.buckets(), buckets);
    this.reads = new FileReads(table, states, version.snapshot);
    this.steps =
        plan.derives()
            ? new MergedSteps(table, states)
            : new ProducedSteps(history.storedOptions(), states, inventory);
  }

  @Override
  public boolean needsReplica() {
    return plan.derives();
  }

  @Override
  public Function<RowData, @Nullable RowData> newView() {
    return states.newView();
  }

  @Override
  public void snapshot(RowSink sink) throws IOException {
    whileItLasts(() -> {
      for (var files : inventory.files().entrySet()) {
        steps.states(reads, files.getKey(), files.getValue()).read(sink);
      }
    });
  }

  @Override
  public Optional<Commit> peek() throws IOException {
    table.snapshotManager().invalidateCache();
    long latest = Snapshots.latestId(table);
    if (latest == commit.id()) {
      return Optional.empty();
    }
    // The replica stands in for a snapshot that has expired, but not for one that was replaced.
    Snapshot current = Snapshots.find(table, commit.id());
    if (latest < commit.id() || (current != null && !Version.commitOf(current).equals(commit))) {
      throw lost(commit.id());
    }
    next = Snapshots.find(table, commit.id() + 1);
    if (next == null) {
      throw lost(commit.id() + 1);
    }
    Duration delay = table.coreOptions().streamingReadDelay();
    return delay != null && next.timeMillis() + delay.toMillis() > System.currentTimeMillis()
        ? Optional.empty()
        : Optional.of(Version.commitOf(next));
  }

  @Override
  public void advance(TableHistory.Changes changes) throws IOException {
    Snapshot snapshot = Objects.requireNonNull(next);
    if (snapshot.schemaId() > checkedSchema) {
      checkSchema(Version.latest(history.query(), null));
    }
    FileReads after = new FileReads(table, states, snapshot);
    whileItLasts(() ->
        steps.read(new Steps.Step(snapshot, inventory.advance(snapshot), reads, after), changes));
    reads = after;
    commit = Version.commitOf(snapshot);
  }

  /** A version has already checked the columns. */
  private void checkSchema(Version latest) throws IOException {
    CoreOptions stored = history.storedOptions();
    if (!plan.derives()
        && (stored.changelogProducer() != plan.producer() || !ProducedSteps.suit(table, stored))) {
      throw new IOException(
          String.format(
              "Cannot follow %s: the query reads the changelog of its '%s' producer, whose options"
                  + " have changed. Start the query anew, without its state.",
              history.name(), plan.producer()));
    }
    if (stored.needLookup() != table.coreOptions().needLookup()
        || stored.deletionVectorsEnabled() != table.coreOptions().deletionVectorsEnabled()) {
      throw new IOException(
          String.format(
              "Cannot read %s as planned: its 'changelog-producer', 'force-lookup' or"
                  + " 'deletion-vectors.enabled' differs from the query's. Submit the job again,"
                  + " with no hint that sets them.",
              history.name()));
    }
    if (latest.table.schema().id() > plan.schema()) {
      Optional<String> drift =
          Drift.between(
              table.copy(table.schemaManager().schema(plan.schema())),
              table.copy(Version.latestSchema(history.query())),
              latest.binding.readType().getFieldNames());
      if (drift.isPresent()) {
        throw new IOException(
            String.format(
                "Cannot follow %s: %s. Start the query anew, without its state.",
                history.name(), drift.get()));
      }
    }
    checkedSchema = latest.table.schema().id();
  }

  /** Explains a failure that comes of files expiring under the read. */
  private void whileItLasts(ThrowingRunnable<IOException> read) throws IOException {
    try {
      read.run();
    } catch (Budget.Exceeded e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      if (commit.id() > 0
          && !Thread.currentThread().isInterrupted()
          && !table.snapshotManager().snapshotExists(commit.id())) {
        throw (IOException) lost(commit.id()).initCause(e);
      }
      throw e;
    }
  }

  private IOException lost(long snapshot) {
    return new IOException(
        String.format(
            "Cannot follow %s from snapshot %d: it has expired, or the table was rolled back or"
                + " replaced. Start the query anew, without its state, and set 'consumer-id' to"
                + " keep its snapshots from expiring.",
            history.name(), snapshot));
  }
}
