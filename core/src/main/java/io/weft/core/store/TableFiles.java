package io.weft.core.store;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.EnvOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileWriter;

/** Writes sorted entries as RocksDB table files, and notes their keys in the filter. One thread. */
final class TableFiles implements Partitions.SortedSink, AutoCloseable {
  private static final int FOOTER_BYTES = 4096;

  private final Rocks rocks;
  private final KeyFilter filter;
  private final String name;
  private final long fileBytes;
  private final EnvOptions environment = new EnvOptions();
  private final List<String> finished = new ArrayList<>();
  private @Nullable SstFileWriter writer;
  private long reserved;
  private long keys;

  /** Starts a new file once one has {@code fileBytes}. */
  TableFiles(Rocks rocks, KeyFilter filter, String name, long fileBytes) {
    this.fileBytes = fileBytes;
    this.rocks = rocks;
    this.filter = filter;
    this.name = name;
  }

  @Override
  public void expect(long bytes) throws IOException {
    if (reserved >= fileBytes) {
      finishFile();
    }
    // RocksDB's lengths, sequence number and index add less than this.
    long most = bytes + bytes / 2 + (writer == null ? FOOTER_BYTES : 0);
    rocks.disk.reserve(most);
    reserved += most;
  }

  @Override
  public void put(byte[] bytes, int offset, int keyLength, int valueLength) throws IOException {
    int value = offset + keyLength;
    try {
      if (writer == null) {
        writer = new SstFileWriter(environment, rocks.bulkOptions);
        writer.open(current().toString());
      }
      writer.put(
          Arrays.copyOfRange(bytes, offset, value),
          Arrays.copyOfRange(bytes, value, value + valueLength));
    } catch (RocksDBException e) {
      throw Rocks.failure(e);
    }
    if (!DiskKeys.isLocator(keyLength) && !filter.add(DiskKeys.prefix(bytes, offset))) {
      keys++;
    }
  }

  /** Roughly the number of distinct join keys written. */
  long keys() {
    return keys;
  }

  List<String> finish() throws IOException {
    finishFile();
    return finished;
  }

  private void finishFile() throws IOException {
    if (writer == null) {
      return;
    }
    try (SstFileWriter open = writer) {
      writer = null;
      open.finish();
    } catch (RocksDBException e) {
      throw Rocks.failure(e);
    }
    Path file = current();
    finished.add(file.toString());
    rocks.disk.release(reserved - Files.size(file));
    reserved = 0;
    // RocksDB's writer evicts its file from the page cache. One pass brings it back far sooner
    // than lookups would, a page at a time.
    try (InputStream in = Files.newInputStream(file)) {
      in.transferTo(OutputStream.nullOutputStream());
    }
  }

  private Path current() {
    return rocks.folder.resolve(name + "-" + finished.size() + ".sst");
  }

  @Override
  public void close() {
    if (writer != null) {
      writer.close();
    }
    environment.close();
  }
}
