package io.weft.core.store;

import io.weft.core.row.Key;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.RocksDBException;

/**
 * Sorts the rows on disk and hands RocksDB finished files that do not overlap, so that loading
 * needs no write buffer and no compaction.
 */
final class DiskBuilder implements StoreBuilder {
  private static final int LEAST_BUFFER = 64 << 10;
  private static final int MOST_WRITE_BUFFER = 16 << 20;
  private static final int MOST_SORT_BUFFER = 256 << 20;

  private final StoreLayout layout;
  private final int threads;
  private final Rocks rocks;
  private final Partitions partitions;
  private final AtomicLong rowNumbers = new AtomicLong();
  private final AtomicLong rows = new AtomicLong();
  private boolean built;

  DiskBuilder(StoreLayout layout, Room room) throws IOException {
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
    List<String> files = new CopyOnWriteArrayList<>();
    AtomicLong keys = new AtomicLong();
    long granted =
        rocks.memory.reserveShare(
            2, (long) threads * LEAST_BUFFER, (long) threads * MOST_SORT_BUFFER);
    // Half of a worker's memory sorts. The rest holds the index of the file that it writes, which
    // takes about half as much as that file.
    int memory = (int) (granted / threads);
    long fileBytes = Math.max(Rocks.LEAST_FILE_BYTES, Math.min(Rocks.MOST_FILE_BYTES, memory));
    Workers.run(
        threads,
        worker -> {
          try (TableFiles sorted = new TableFiles(rocks, filter, "sorted-" + worker, fileBytes)) {
            int end = (worker + 1) * partitions.count() / threads;
            for (int next = worker * partitions.count() / threads; next < end; next++) {
              partitions.drain(next, memory / 2, sorted);
            }
            files.addAll(sorted.finish());
            keys.addAndGet(sorted.keys());
          }
        });
    rocks.memory.release(granted);
    try (IngestExternalFileOptions options =
        new IngestExternalFileOptions().setMoveFiles(true).setWriteGlobalSeqno(false)) {
      if (!files.isEmpty()) {
        rocks.db.ingestExternalFile(files, options);
      }
    } catch (RocksDBException e) {
      throw Rocks.failure(e);
    }
    RowStore store = new DiskStore(layout, rocks, filter, rowNumbers, rows.get(), keys.get());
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
