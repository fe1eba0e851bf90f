package io.weft.core.store;

import static java.nio.file.StandardOpenOption.APPEND;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A mapped file of {@link Partitions}' entries in key order, followed by a directory: for each of
 * some equal ranges of prefixes, where its first entry starts. Prefixes are hashes, so a range has
 * few entries, and a read touches the directory and one place among them. Thread-safe.
 */
final class SortedFile implements AutoCloseable {
  /** Ranges hold between half this many entries and this many, on average. */
  private static final int ENTRIES_PER_RANGE = 4;

  private final long firstPrefix;
  private final long lastPrefix;
  private final int shift;
  private final int end;
  private final Arena mapping;
  private final ByteBuffer bytes;

  /** Written only so that the compiler cannot drop the reads of {@link #warm}. */
  int sink;

  /** Is shown entries where they lie. The buffer must not be kept or moved. */
  interface Visitor {
    /** The key is at {@code offset}, and is followed by the value. */
    void visit(ByteBuffer bytes, int offset, int keyLength, int valueLength);
  }

  /** Adds the directory to a file of {@code count} entries, at least one, and maps it. */
  @SuppressWarnings("MustBeClosedChecker") // The mapping goes when this is closed.
  SortedFile(Path path, int count, long lastPrefix, Budget disk) throws IOException {
    try (Arena reading = Arena.ofConfined();
        DataOutputStream out =
            new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(path, APPEND)))) {
      ByteBuffer entries = map(path, reading);
      this.firstPrefix = prefixAt(entries, 0);
      this.lastPrefix = lastPrefix;
      this.end = entries.capacity();
      int rangeBits = Integer.SIZE - Integer.numberOfLeadingZeros(count / ENTRIES_PER_RANGE + 1);
      this.shift =
          Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(lastPrefix - firstPrefix) - rangeBits);
      disk.reserve((rangeOf(lastPrefix) + 1L) * Integer.BYTES);
      for (int at = 0, range = 0; at < end; at += sizeAt(entries, at)) {
        for (int own = rangeOf(prefixAt(entries, at)); range <= own; range++) {
          out.writeInt(Integer.reverseBytes(at));
        }
      }
    }
    this.mapping = Arena.ofShared();
    this.bytes = map(path, mapping);
  }

  /** Whether all its prefixes are below this one. */
  boolean endsBefore(long prefix) {
    return Long.compareUnsigned(lastPrefix, prefix) < 0;
  }

  boolean goesBeyond(long prefix) {
    return Long.compareUnsigned(lastPrefix, prefix) > 0;
  }

  /** Visits the entries with prefixes from {@code from} to {@code to}, unless it ends before. */
  void scan(long from, long to, Visitor visitor) {
    for (int at = startOf(from); at < end; at += sizeAt(bytes, at)) {
      long prefix = prefixAt(bytes, at);
      if (Long.compareUnsigned(prefix, to) > 0) {
        return;
      }
      if (Long.compareUnsigned(prefix, from) >= 0) {
        visitor.visit(
            bytes, at + Partitions.HEADER, bytes.getInt(at), bytes.getInt(at + Integer.BYTES));
      }
    }
  }

  /** Starts to read the entries of a prefix all at once, where a scan would wait for each. */
  void warm(long prefix) {
    int at = startOf(prefix);
    if (at < end - 3 * Page.LINE) {
      int read =
          bytes.get(at)
              + bytes.get(at + Page.LINE)
              + bytes.get(at + 2 * Page.LINE)
              + bytes.get(at + 3 * Page.LINE);
      if (read == 4 * Byte.MIN_VALUE) {
        sink = read;
      }
    }
  }

  private int startOf(long prefix) {
    return Long.compareUnsigned(prefix, firstPrefix) > 0
        ? bytes.getInt(end + rangeOf(prefix) * Integer.BYTES)
        : 0;
  }

  int size() {
    return bytes.capacity();
  }

  /** Unmaps the file, so that deleting it frees its space. A read after that throws. */
  @Override
  public void close() {
    mapping.close();
  }

  private int rangeOf(long prefix) {
    return (int) ((prefix - firstPrefix) >>> shift);
  }

  private static long prefixAt(ByteBuffer bytes, int at) {
    return Long.reverseBytes(bytes.getLong(at + Partitions.HEADER));
  }

  private static int sizeAt(ByteBuffer bytes, int at) {
    return Partitions.HEADER + bytes.getInt(at) + bytes.getInt(at + Integer.BYTES);
  }

  /** Only to read, and only what has been written, so a full disk cannot fault an access. */
  private static ByteBuffer map(Path path, Arena lifetime) throws IOException {
    try (FileChannel file = FileChannel.open(path)) {
      return file.map(FileChannel.MapMode.READ_ONLY, 0, file.size(), lifetime)
          .asByteBuffer()
          .order(ByteOrder.LITTLE_ENDIAN);
    }
  }
}
