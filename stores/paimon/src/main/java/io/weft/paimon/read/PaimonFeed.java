package io.weft.paimon.read;

import io.weft.core.port.Buckets;
import io.weft.core.port.Commit;
import io.weft.core.port.Delta;
import io.weft.core.port.TableFeed;
import io.weft.core.row.RowShape;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.paimon.flink.FlinkConnectorOptions;
import org.apache.paimon.flink.lookup.RefreshBlacklist;
import org.jspecify.annotations.Nullable;

/** A Paimon table's snapshots as a feed. It only reads: it leaves no consumer or tag behind. */
record PaimonFeed(PaimonQuery query) implements TableFeed {

  @Override
  public String name() {
    return query.name();
  }

  @Override
  public RowShape shape() {
    return query.shape;
  }

  @Override
  public boolean followsChanges() {
    return true;
  }

  @Override
  public Optional<Buckets> buckets() {
    return PaimonBuckets.of(query);
  }

  @Override
  public Cursor open(Buckets.Range buckets) {
    return new SnapshotCursor(query, buckets);
  }

  private static final class SnapshotCursor implements Cursor {
    private final PaimonQuery query;
    private final Buckets.Range buckets;
    private final @Nullable RefreshBlacklist blacklist;
    private @Nullable Version known;

    SnapshotCursor(PaimonQuery query, Buckets.Range buckets) {
      this.query = query;
      this.buckets = buckets;
      this.blacklist =
          RefreshBlacklist.create(
              query
                  .table
                  .options()
                  .get(FlinkConnectorOptions.LOOKUP_REFRESH_TIME_PERIODS_BLACKLIST.key()));
    }

    @Override
    public Commit latest() throws IOException {
      return advance().commit();
    }

    @Override
    public Snapshot snapshot() throws IOException {
      return advance().rows(buckets, null);
    }

    @Override
    public Delta changes(Commit since) throws IOException {
      if (blacklist != null && !blacklist.canRefresh()) {
        return new Delta.Unchanged(since);
      }
      Version before = known;
      Version now = advance();
      Commit commit = now.commit();
      if (commit.identity().equals(since.identity())) {
        return new Delta.Unchanged(since);
      }
      org.apache.paimon.Snapshot start = since.id() == 0 ? null : Version.find(query, since);
      if (start == null) {
        return new Delta.Reset(
            commit,
            since.id() == 0
                ? "it has its first rows"
                : "snapshot " + since.id() + " has expired or was replaced");
      }
      if (before == null || !before.commit().equals(since)) {
        before = Version.at(query, since);
      }
      if (!Objects.equals(before.partitions, now.partitions)) {
        return new Delta.Reset(commit, "'scan.partitions' selects other partitions");
      }
      return new DeltaPlanner(start, now, buckets).plan();
    }

    @Override
    public OptionalLong watermark() {
      Long watermark = known == null || known.snapshot == null ? null : known.snapshot.watermark();
      // A writer that has ended leaves the highest one, which says nothing of the next writer's
      // rows.
      return watermark == null || watermark == Long.MIN_VALUE || watermark == Long.MAX_VALUE
          ? OptionalLong.empty()
          : OptionalLong.of(watermark);
    }

    private Version advance() throws IOException {
      known = Version.latest(query, known);
      return known;
    }

    @Override
    public void close() {}
  }
}
