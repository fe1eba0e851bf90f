package io.weft.core.store;

import io.weft.core.row.Key;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Sorts the rows on disk into the files that a {@link DiskStore} starts with. */
final class DiskBuilder implements StoreBuilder {
  /** A mapping holds less than twice this. */
  static final long FILE_BYTES = 1 << 30;

  private static final int LEAST_BUFFER = 64 << 10;
  private static final int MOST_WRITE_BUFFER = 16 << 20;
  private static final int MOST_SORT_BUFFER = 256 << 20;

  private final StoreLayout layout;
  private final int threads;
  private final long fileBytes;
  private final Rocks rocks;
  private final Partitions partitions;
  private final AtomicLong rowNumbers = new AtomicLong();
  private final AtomicLong rows = new AtomicLong();
  private boolean built;

  /** Starts a new file before one outgrows {@code fileBytes}. */
  DiskBuilder(StoreLayout layout, Room room, long fileBytes) throws IOException {
    this.fileBytes = fileBytes;
    this.layout = layout;
    this.threads = room.threads();
    this.rocks = new Rocks(room);
    this.partitions =
        new Partitions(rocks.folder.resolve("unsorted"), 0, Partitions.MOST_BITS, rocks.disk);
  }

  @Override
  public Writer newWriter() {
    int memory = (int) rocks.memory.reserveShare(2 * threads, LEAST_BUFFER, MOST_WRITE_BUFFER);
    Partitions.Writer buffers = partitions.newWriter(memory);
    DiskEntries entries = new DiskEntries(layout, rowNumbers);
    return new Writer() {
      private long added;

      @Override
      public void add(Key id, BinaryRowData row) throws IOException {
        entries.write(id, row, buffers);
        added++;
      }

      @Override
      public void finish() throws IOException {
        buffers.flush();
        rows.addAndGet(added);
        rocks.memory.release(memory);
      }
    };
  }

  @Override
  public RowStore build() throws IOException {
    partitions.close();
    KeyFilter filter = new KeyFilter(rows.get(), layout.isUnique(), rocks.memory);
    long granted =
        rocks.memory.reserveShare(
            2, (long) threads * LEAST_BUFFER, (long) threads * MOST_SORT_BUFFER);
    List<SortedFiles> writers = new ArrayList<>();
    for (int worker = 0; worker < threads; worker++) {
      Path base = rocks.folder.resolve("sorted-" + worker);
      writers.add(rocks.own(new SortedFiles(base, fileBytes, filter, rocks.disk)));
    }
    Workers.run(
        threads,
        worker -> {
          int end = (worker + 1) * partitions.count() / threads;
          for (int next = worker * partitions.count() / threads; next < end; next++) {
            partitions.drain(next, (int) (granted / threads), writers.get(worker));
          }
          writers.get(worker).finishFile();
        });
    rocks.memory.release(granted);
    RowStore store =
        new DiskStore(layout, rocks, new LoadedRows(writers, rows.get()), filter, rowNumbers);
    built = true;
    return store;
  }

  @Override
  public void close() {
    partitions.close();
    if (!built) {
      rocks.close();
    }
  }
}
