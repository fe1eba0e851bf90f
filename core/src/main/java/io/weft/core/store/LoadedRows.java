package io.weft.core.store;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entries that a store on disk was built with. They never change. Thread-safe. */
final class LoadedRows {
  final long rows;

  /** Roughly the number of distinct join keys. */
  final long keys;

  final long bytes;
  private final SortedFile[] files;

  /** Takes the writers in key order. */
  LoadedRows(List<SortedFiles> writers, long rows) {
    this.rows = rows;
    this.keys = writers.stream().mapToLong(SortedFiles::keys).sum();
    this.files = writers.stream().flatMap(w -> w.files().stream()).toArray(SortedFile[]::new);
    this.bytes = Arrays.stream(files).mapToLong(SortedFile::size).sum();
  }

  /** Visits the entries with prefixes from {@code from} to {@code to}, in key order. */
  void scan(long from, long to, SortedFile.Visitor visitor) {
    for (SortedFile file : files) {
      if (!file.endsBefore(from)) {
        file.scan(from, to, visitor);
        if (file.goesBeyond(to)) {
          return;
        }
      }
    }
  }

  /** Starts to read where the entries with this prefix are. */
  void warm(long prefix) {
    for (SortedFile file : files) {
      if (!file.endsBefore(prefix)) {
        file.warm(prefix);
        return;
      }
    }
  }

  /** Visits the entry with this key, if there is one. */
  void find(byte[] key, SortedFile.Visitor visitor) {
    long prefix = DiskKeys.prefix(key, 0);
    scan(
        prefix,
        prefix,
        (bytes, offset, keyLength, valueLength) -> {
          if (keyLength == key.length && hasRestOf(key, bytes, offset)) {
            visitor.visit(bytes, offset, keyLength, valueLength);
          }
        });
  }

  /** A copy of the key's value. */
  byte @Nullable [] get(byte[] key) {
    byte[][] value = new byte[1][];
    find(
        key,
        (bytes, offset, keyLength, length) -> value[0] = copy(bytes, offset + keyLength, length));
    return value[0];
  }

  static byte[] copy(ByteBuffer bytes, int offset, int length) {
    byte[] copy = new byte[length];
    bytes.get(offset, copy);
    return copy;
  }

  private static boolean hasRestOf(byte[] key, ByteBuffer bytes, int offset) {
    for (int i = Long.BYTES; i < key.length; i++) {
      if (bytes.get(offset + i) != key[i]) {
        return false;
      }
    }
    return true;
  }
}
