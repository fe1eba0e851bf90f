package io.weft.foreign;

import io.weft.core.port.Buckets;
import io.weft.core.port.Commit;
import io.weft.core.port.Delta;
import io.weft.core.port.RowSink;
import io.weft.core.port.TableFeed;
import io.weft.core.row.RowShape;
import io.weft.core.store.Budget;
import io.weft.core.store.Workers;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Another connector's table, read whole each time. */
record ForeignFeed(ForeignQuery query) implements TableFeed {
  /** Files that have changed are read once they have stayed as they are for this long. */
  private static final long QUIET_MILLIS = 250;

  /** A directory that gains files all the time is read anyway. */
  private static final int MOST_WAITS = 40;

  /** Some file systems keep times in steps this long, and show no second write within one. */
  private static final long TICK_MILLIS = 2000;

  @Override
  public String name() {
    return query.table.name();
  }

  @Override
  public RowShape shape() {
    return query.shape;
  }

  @Override
  public boolean followsChanges() {
    return false;
  }

  @Override
  public Optional<Buckets> buckets() {
    return Optional.empty();
  }

  @Override
  public Cursor open(Buckets.Range buckets) {
    return new Reloading();
  }

  /**
   * Planned anew each time: a source may hold the files or partitions that there were when it was
   * made.
   */
  private Scan newScan() {
    return Scan.of(query.push(Thread.currentThread().getContextClassLoader()), query.table);
  }

  private @Nullable Listing list() throws IOException {
    try {
      return Listing.isKeptFor(query.table) ? Listing.of(newScan()) : null;
    } catch (Exception e) {
      throw failure(name(), e, "");
    }
  }

  private void read(@Nullable Listing files, RowSink rows) throws IOException {
    FileReading reading = files == null ? null : new FileReading(name(), shape(), rows);
    try {
      Scan scan = newScan();
      scan.read(
          query.table,
          query.sieve(scan.positions(), reading == null ? rows : reading),
          reading == null ? split -> {} : reading::begin);
    } catch (Budget.Exceeded e) {
      throw e;
    } catch (Exception e) {
      throw reading == null
          ? failure(name(), e, "")
          : failure(reading.place(), e, FileReading.adviceFor(e));
    }
    if (files != null && !Objects.requireNonNull(list()).keeps(files)) {
      throw new IOException("Cannot read " + name() + ": its files changed meanwhile.");
    }
  }

  private static IOException failure(String what, Exception failure, String advice) {
    if (failure instanceof InterruptedException) {
      return Workers.interrupted();
    }
    Throwable cause = failure;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    return new IOException("Cannot read " + what + ": " + cause + advice, failure);
  }

  /** It holds no connection, so that nothing is left idle between reloads. */
  private final class Reloading implements Cursor {
    private long looks;
    private boolean reloads;

    /**
     * What the last snapshot was taken from, and its commit if the same listing means the same
     * rows.
     */
    private @Nullable Listing loaded;

    private @Nullable Commit trusted;

    @Override
    public Commit latest() {
      return new Commit(++looks, "", System.currentTimeMillis());
    }

    @Override
    public Snapshot snapshot() throws IOException {
      Commit commit = latest();
      Listing files = list();
      if (files != null && reloads && !files.equals(loaded)) {
        files = settle(files);
      }
      loaded = files;
      trusted =
          files != null && files.newestMillis() < commit.timeMillis() - TICK_MILLIS ? commit : null;
      Listing expected = files;
      return new Snapshot(commit, 0, List.of(rows -> read(expected, rows)));
    }

    /** Lets an overwrite end, which removes the old files before it adds the new ones. */
    private @Nullable Listing settle(Listing first) throws IOException {
      Listing before = null;
      Listing now = first;
      for (int waits = 0; waits < MOST_WAITS && !Objects.equals(before, now); waits++) {
        try {
          Thread.sleep(QUIET_MILLIS);
        } catch (InterruptedException e) {
          throw Workers.interrupted();
        }
        before = now;
        now = list();
      }
      return now;
    }

    @Override
    public Delta changes(Commit since) throws IOException {
      looks = Math.max(looks, since.id());
      reloads = true;
      return since.equals(trusted) && Objects.equals(loaded, list())
          ? new Delta.Unchanged(since)
          : new Delta.Reset(latest(), "its refresh is due");
    }

    @Override
    public void close() {}
  }
}
