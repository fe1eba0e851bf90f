package io.weft.core.store;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Writes one thread's sorted entries as {@link SortedFile}s, and notes their keys in the filter.
 */
final class SortedFiles implements Partitions.SortedSink, AutoCloseable {
  private static final int BUFFER_BYTES = 32 << 10;

  private final Path base;
  private final long fileBytes;
  private final KeyFilter filter;
  private final Budget disk;
  private final List<SortedFile> finished = new ArrayList<>();
  private @Nullable OutputStream out;
  private long size;
  private int count;
  private long lastPrefix;
  private long keys;
  private byte[] lastKey = new byte[0];
  private int lastKeyLength = -1;

  /** Starts a new file before one outgrows {@code fileBytes}. */
  SortedFiles(Path base, long fileBytes, KeyFilter filter, Budget disk) {
    this.base = base;
    this.fileBytes = fileBytes;
    this.filter = filter;
    this.disk = disk;
  }

  @Override
  public void put(byte[] bytes, int offset, int keyLength, int entrySize) throws IOException {
    checkDiffersFromLast(bytes, offset + Partitions.HEADER, keyLength);
    if (size + entrySize > fileBytes) {
      finishFile();
    }
    if (out == null) {
      out = new BufferedOutputStream(new FileOutputStream(current().toFile()), BUFFER_BYTES);
    }
    out.write(bytes, offset, entrySize);
    size += entrySize;
    count++;
    lastPrefix = DiskKeys.prefix(bytes, offset + Partitions.HEADER);
    if (!DiskKeys.isLocator(keyLength) && !filter.add(lastPrefix)) {
      keys++;
    }
  }

  private void checkDiffersFromLast(byte[] bytes, int from, int length) {
    if (length == lastKeyLength && Arrays.equals(lastKey, 0, length, bytes, from, from + length)) {
      throw new RepeatedKey();
    }
    lastKey = length > lastKey.length ? new byte[2 * length] : lastKey;
    System.arraycopy(bytes, from, lastKey, 0, length);
    lastKeyLength = length;
  }

  /** Ends the file that is being written. */
  void finishFile() throws IOException {
    if (out != null) {
      out.close();
      out = null;
      finished.add(new SortedFile(current(), count, lastPrefix, disk));
      size = 0;
      count = 0;
    }
  }

  /** In key order, and open until this is closed. */
  List<SortedFile> files() {
    return finished;
  }

  /** Roughly the number of distinct join keys written. */
  long keys() {
    return keys;
  }

  private Path current() {
    return base.resolveSibling(base.getFileName() + "-" + finished.size());
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(out);
    finished.forEach(SortedFile::close);
    finished.clear();
  }
}
