package io.weft.core.store;

import io.weft.core.row.Bytes;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.flink.util.IOUtils;

/**
 * Sorts entries that do not fit in memory. Their keys are hashes, so they need no merging: each
 * goes to the file of its key's next bits, and each file is sorted alone, after being split again
 * if it is too large. Files go as they are read.
 *
 * <p>An entry in a file is its key's length, its value's length, the key and the value.
 */
final class Partitions implements Closeable {
  static final int MOST_BITS = 8;
  static final int HEADER = 2 * Integer.BYTES;

  private final Path base;
  private final int skippedBits;
  private final int bits;
  private final Budget disk;
  private final OutputStream[] files;

  /** Takes whole entries in key order, and with them the disk that is reserved for them. */
  interface SortedSink {
    void put(byte[] bytes, int offset, int keyLength, int entrySize) throws IOException;
  }

  /** The file of a key is picked by {@code bits} bits that follow its first {@code skippedBits}. */
  Partitions(Path base, int skippedBits, int bits, Budget disk) {
    this.base = base;
    this.skippedBits = skippedBits;
    this.bits = bits;
    this.files = new OutputStream[1 << bits];
    this.disk = disk;
  }

  /** One thread's buffers. */
  final class Writer implements DiskEntries.Sink {
    private final byte[] buffers;
    private final int capacity;
    private final int[] sizes = new int[count()];

    Writer(int memory) {
      capacity = memory / count();
      buffers = new byte[capacity * count()];
    }

    @Override
    public void put(byte[] key, byte[] value, int length) throws IOException {
      int partition = (int) ((DiskKeys.prefix(key, 0) << skippedBits) >>> (Long.SIZE - bits));
      int size = HEADER + key.length + length;
      if (size > capacity - sizes[partition]) {
        flush(partition);
      }
      boolean fits = size <= capacity;
      byte[] target = fits ? buffers : new byte[size];
      int at = fits ? partition * capacity + sizes[partition] : 0;
      Bytes.putInt(target, at, key.length);
      Bytes.putInt(target, at + Integer.BYTES, length);
      System.arraycopy(key, 0, target, at + HEADER, key.length);
      System.arraycopy(value, 0, target, at + HEADER + key.length, length);
      if (fits) {
        sizes[partition] += size;
      } else {
        append(partition, target, 0, size);
      }
    }

    void flush() throws IOException {
      for (int partition = 0; partition < count(); partition++) {
        flush(partition);
      }
    }

    private void flush(int partition) throws IOException {
      if (sizes[partition] > 0) {
        append(partition, buffers, partition * capacity, sizes[partition]);
        sizes[partition] = 0;
      }
    }
  }

  int count() {
    return files.length;
  }

  Writer newWriter(int memory) {
    return new Writer(memory);
  }

  private void append(int partition, byte[] bytes, int offset, int length) throws IOException {
    disk.reserve(length);
    OutputStream file = open(partition);
    synchronized (file) {
      file.write(bytes, offset, length);
    }
  }

  private synchronized OutputStream open(int partition) throws IOException {
    if (files[partition] == null) {
      files[partition] = new FileOutputStream(pathOf(partition).toFile());
    }
    return files[partition];
  }

  /** Ends the writing. */
  @Override
  public synchronized void close() {
    IOUtils.closeAllQuietly(files);
  }

  /** Delivers one file's entries in order, within {@code memory} bytes, and deletes it. */
  void drain(int partition, int memory, SortedSink sink) throws IOException {
    Workers.checkInterrupt();
    Path path = pathOf(partition);
    if (!Files.exists(path)) {
      return;
    }
    long size = Files.size(path);
    // Sorting takes 12 more bytes an entry, and none is shorter than 20.
    long sortable = memory * 5L / 8;
    int bitsLeft = Long.SIZE - skippedBits - bits;
    if (size <= sortable || bitsLeft == 0) {
      byte[] entries = new byte[Math.toIntExact(size)];
      try (FileInputStream in = new FileInputStream(path.toFile())) {
        IOUtils.readFully(in, entries, 0, entries.length);
      }
      Files.delete(path);
      sort(entries, sink);
      return;
    }
    int needed = Long.SIZE - Long.numberOfLeadingZeros(size * 5 / 4 / sortable);
    Partitions finer =
        new Partitions(
            path, skippedBits + bits, Math.min(Math.min(needed, MOST_BITS), bitsLeft), disk);
    try (finer) {
      split(path, size, finer.newWriter(memory));
    }
    Files.delete(path);
    disk.release(size);
    for (int next = 0; next < finer.count(); next++) {
      finer.drain(next, memory, sink);
    }
  }

  private static void split(Path path, long size, Writer writer) throws IOException {
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(new FileInputStream(path.toFile())))) {
      for (long left = size; left > 0; ) {
        byte[] key = new byte[Integer.reverseBytes(in.readInt())];
        byte[] value = new byte[Integer.reverseBytes(in.readInt())];
        in.readFully(key);
        in.readFully(value);
        writer.put(key, value, value.length);
        left -= HEADER + key.length + value.length;
      }
    }
    writer.flush();
  }

  /** Sorts numbers that hold an entry's next key bits and its ordinal, then settles the ties. */
  private void sort(byte[] entries, SortedSink sink) throws IOException {
    int count = 0;
    for (int at = 0; at < entries.length; at += sizeAt(entries, at)) {
      count++;
    }
    long ordinalMask = (Long.highestOneBit(count) << 1) - 1;
    int[] offsets = new int[count];
    long[] order = new long[count];
    for (int i = 0, at = 0; i < count; at += sizeAt(entries, at), i++) {
      offsets[i] = at;
      long rest = DiskKeys.prefix(entries, at + HEADER) << skippedBits;
      order[i] = ((rest ^ Long.MIN_VALUE) & ~ordinalMask) | i;
    }
    Arrays.sort(order);
    for (int from = 0, to; from < count; from = to) {
      to = from + 1;
      while (to < count && ((order[to] ^ order[from]) & ~ordinalMask) == 0) {
        to++;
      }
      if (to == from + 1) {
        emit(entries, offsets[(int) (order[from] & ordinalMask)], sink);
        continue;
      }
      for (int at :
          Arrays.stream(order, from, to)
              .mapToObj(tied -> offsets[(int) (tied & ordinalMask)])
              .sorted((left, right) -> compareKeys(entries, left, right))
              .toList()) {
        emit(entries, at, sink);
      }
    }
  }

  private static void emit(byte[] entries, int at, SortedSink sink) throws IOException {
    sink.put(entries, at, Bytes.getInt(entries, at), sizeAt(entries, at));
  }

  private static int compareKeys(byte[] entries, int left, int right) {
    int leftEnd = left + HEADER + Bytes.getInt(entries, left);
    int rightEnd = right + HEADER + Bytes.getInt(entries, right);
    return Arrays.compareUnsigned(
        entries, left + HEADER, leftEnd, entries, right + HEADER, rightEnd);
  }

  private static int sizeAt(byte[] entries, int at) {
    return HEADER + Bytes.getInt(entries, at) + Bytes.getInt(entries, at + Integer.BYTES);
  }

  private Path pathOf(int partition) {
    return base.resolveSibling(base.getFileName() + "-" + partition);
  }
}
