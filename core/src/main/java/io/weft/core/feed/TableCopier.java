package io.weft.core.feed;

import io.weft.core.port.ChangeSink;
import io.weft.core.port.Delta;
import io.weft.core.port.RowSink;
import io.weft.core.port.TableFeed;
import io.weft.core.row.Key;
import io.weft.core.row.RowShape;
import io.weft.core.store.Budget;
import io.weft.core.store.RepeatedKey;
import io.weft.core.store.Room;
import io.weft.core.store.RowStore;
import io.weft.core.store.StoreBuilder;
import io.weft.core.store.StoreLayout;
import io.weft.core.store.Workers;
import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies one shard of a table into row stores, and applies its changes to them. */
public final class TableCopier {
  private static final Logger LOG = LoggerFactory.getLogger(TableCopier.class);

  /** How many rows go by between looks at the clock and at the thread's interrupt. */
  private static final int STRIDE = 1024;

  private static final int SAMPLE_ROWS = 32 * STRIDE;

  /** A store's estimate may count this many versions of each row. */
  private static final int VERSIONS_PER_ROW = 4;

  private final String name;
  private final StoreLayout layout;
  private final Sharding sharding;
  private final Shard shard;
  private final Room room;

  public TableCopier(TableFeed feed, StoreLayout layout, Shard shard, Room room) {
    this.name = feed.name();
    this.layout = layout;
    this.sharding = new Sharding(feed, layout);
    this.shard = shard;
    this.room = room;
  }

  /**
   * A finished copy.
   *
   * @param bytesPerRow what an average row and its primary key take
   */
  public record Copy(RowStore store, double bytesPerRow) {}

  /**
   * Loads a snapshot in parallel: into memory, or to disk if memory turns out too small.
   *
   * @throws TableTooLarge if the disk is too small as well
   */
  public Copy load(TableFeed.Snapshot snapshot) throws IOException {
    Progress progress = new Progress(name, snapshot.estimatedRows());
    String memoryLimit;
    try (StoreBuilder builder = StoreBuilder.inMemory(layout, room)) {
      return load(snapshot, builder, progress, () -> checkMayFit(progress));
    } catch (Budget.Exceeded e) {
      memoryLimit = String.valueOf(e.getMessage());
      LOG.info("{} is larger than {}. Loading it to local disk.", name, memoryLimit);
    }
    Progress onDisk = new Progress(name, snapshot.estimatedRows());
    try (StoreBuilder builder = StoreBuilder.onDisk(layout, room)) {
      return load(snapshot, builder, onDisk, () -> {});
    } catch (Budget.Exceeded e) {
      Progress furthest = onDisk.rowsRead() > progress.rowsRead() ? onDisk : progress;
      long rows = furthest.expectedRows();
      long bytes = (long) (rows * furthest.bytesPerRow());
      throw new TableTooLarge(
          String.format(
              "Cannot keep a copy of %s: it needs about %s of memory or %s of local disk. Raise"
                  + " %s, or %s; or select fewer columns, or add the hint 'shuffle'='true'.",
              name,
              Budget.describe(StoreBuilder.memoryFor(layout, rows, bytes) * 8 / 7),
              Budget.describe(StoreBuilder.diskFor(layout, rows, bytes)),
              memoryLimit,
              e.getMessage()));
    }
  }

  private Copy load(
      TableFeed.Snapshot snapshot, StoreBuilder builder, Progress progress, Runnable check)
      throws IOException {
    Queue<TableFeed.Part> parts = new ConcurrentLinkedQueue<>(snapshot.parts());
    Workers.run(
        Math.min(room.threads(), parts.size()),
        worker -> {
          Loader loader = new Loader(builder.newWriter(), progress, check);
          try {
            for (TableFeed.Part part = parts.poll(); part != null; part = parts.poll()) {
              read(part, loader);
            }
          } finally {
            loader.report();
          }
          loader.writer.finish();
        });
    progress.finishReading();
    try {
      return new Copy(builder.build(), progress.bytesPerRow());
    } catch (RepeatedKey e) {
      RowShape shape = layout.shape();
      throw new IOException(
          String.format(
              "Cannot load %s: it has several rows with one value of its primary key %s. Remove the repeats, or declare no primary key.",
              name, shape.primaryKey().stream().map(shape.type().getFieldNames()::get).toList()),
          e);
    }
  }

  private void read(TableFeed.Part part, Loader loader) throws IOException {
    try {
      room.readers().acquire();
    } catch (InterruptedException e) {
      throw Workers.interrupted();
    }
    try {
      part.read(loader);
    } finally {
      room.readers().release();
    }
  }

  /** Gives up on memory as soon as the rows so far show that the table is far too large for it. */
  private void checkMayFit(Progress progress) {
    if (progress.rowsRead() >= SAMPLE_ROWS) {
      long least = (long) (progress.expectedRows() * progress.bytesPerRow()) / VERSIONS_PER_ROW;
      room.memory().checkResident(least);
    }
  }

  private final class Loader implements RowSink {
    private final Intake intake = new Intake(layout, sharding, shard);
    private final StoreBuilder.Writer writer;
    private final Progress progress;
    private final Runnable check;
    private int read;
    private int kept;
    private long bytes;

    Loader(StoreBuilder.Writer writer, Progress progress, Runnable check) {
      this.check = check;
      this.writer = writer;
      this.progress = progress;
    }

    @Override
    public void accept(RowData row) throws IOException {
      read++;
      BinaryRowData stored = intake.stored(row);
      if (stored != null) {
        Key id = intake.id(row);
        kept++;
        bytes += stored.getSizeInBytes() + (long) id.length() * Long.BYTES;
        writer.add(id, stored);
      }
      if (read == STRIDE) {
        report();
        check.run();
        Workers.checkInterrupt();
      }
    }

    void report() {
      progress.add(read, kept, bytes);
      read = 0;
      kept = 0;
      bytes = 0;
    }
  }

  /**
   * Applies a delta as one commit. After a failure the store takes no more.
   *
   * @throws Budget.Exceeded if the store has no room for it
   */
  public void apply(Delta.Upserts delta, RowStore store) throws IOException {
    delta.changes().read(staging(store));
    store.commit();
  }

  /** Stages changes in a store, for the caller to commit. */
  public ChangeSink staging(RowStore store) {
    Intake intake = new Intake(layout, sharding, shard);
    boolean keyed = !layout.shape().primaryKey().isEmpty();
    return new ChangeSink() {
      @Override
      public void upsert(RowData row) throws IOException {
        Workers.checkInterrupt();
        BinaryRowData stored = intake.stored(row);
        if (stored != null) {
          store.put(intake.id(row), stored);
        } else if (keyed) {
          delete(row);
        }
      }

      @Override
      public void delete(RowData row) throws IOException {
        store.remove(intake.id(row));
      }
    };
  }
}
