package io.weft.core.port;

import io.weft.core.row.Bytes;
import io.weft.core.row.RowEncoder;
import java.util.Arrays;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * A change to some groups of one key of a wide table. It is immutable, and as narrow as the groups
 * that it changes. A {@link PatchReader} decodes it.
 *
 * <p>The bytes are the key, then one <em>part</em> per group. The key is a length and a binary row.
 * A part is a tag, a length and a binary row: the group's columns if it sets the group, its
 * sequence alone if it deletes it. An aggregating group has only parts that set it, with the rows
 * of an {@link io.weft.core.group.Aggregation}.
 */
public final class Patch {

  /** The bytes of a part before its row. */
  public static final int PART_HEADER = 2 * Integer.BYTES;

  /** Leaves room in an array for the patch and for what is kept with it. */
  private static final int MOST_BYTES = 512 << 20;

  private final byte[] bytes;
  private final int flush;

  /** Takes ownership of {@code bytes}. */
  public Patch(byte[] bytes, int flush) {
    this.bytes = bytes;
    this.flush = flush;
  }

  /** The encoded patch, which must not be changed. */
  public byte[] bytes() {
    return bytes;
  }

  /** Which flush of its merge buffer gave this patch. One flush holds a key at most once. */
  public int flush() {
    return flush;
  }

  /** The offset at which the key ends and the first part starts. */
  public int keyEnd() {
    return keySize(bytes, 0);
  }

  public boolean hasKeyOf(Patch other) {
    return Arrays.equals(bytes, 0, keyEnd(), other.bytes, 0, other.keyEnd());
  }

  /** A hash of the key, the same in every JVM. */
  public int keyHash() {
    long hash = 0;
    // A binary row is whole words.
    for (int at = Integer.BYTES, end = keyEnd(); at < end; at += Long.BYTES) {
      hash = (hash ^ Bytes.getLong(bytes, at)) * 0x9E3779B97F4A7C15L;
      hash ^= hash >>> 32;
    }
    return (int) ((hash * 0x9E3779B97F4A7C15L) >>> 32);
  }

  /** The size, with its length, of the key that starts at {@code offset}. */
  public static int keySize(byte[] bytes, int offset) {
    return Integer.BYTES + Bytes.getInt(bytes, offset);
  }

  /** The size, with its header, of the part that starts at {@code offset}. */
  public static int partSize(byte[] bytes, int offset) {
    return PART_HEADER + Bytes.getInt(bytes, offset + Integer.BYTES);
  }

  /** Writes a part that sets {@code group} to a row of a {@link RowEncoder}. */
  public static void putPart(byte[] bytes, int offset, int group, BinaryRowData row) {
    Bytes.putInt(bytes, offset, tag(group, true));
    Bytes.putInt(bytes, offset + Integer.BYTES, row.getSizeInBytes());
    System.arraycopy(RowEncoder.bytesOf(row), 0, bytes, offset + PART_HEADER, row.getSizeInBytes());
  }

  static int tag(int group, boolean present) {
    return 2 * group + (present ? 1 : 0);
  }

  /** Assembles patches from the rows of a {@link RowEncoder}, one after another. */
  public static final class Builder {
    private byte[] buffer = new byte[256];
    private int size;

    /** Starts a patch. */
    public Builder key(BinaryRowData key) {
      size = 0;
      append(key);
      return this;
    }

    /** Sets a group to {@code columns}. */
    public Builder set(int group, BinaryRowData columns) {
      append(tag(group, true));
      append(columns);
      return this;
    }

    /** Makes a group absent as of {@code sequence}, which has no columns in an arrival group. */
    public Builder delete(int group, BinaryRowData sequence) {
      append(tag(group, false));
      append(sequence);
      return this;
    }

    public Patch build() {
      return new Patch(Arrays.copyOf(buffer, size), 0);
    }

    private void append(BinaryRowData row) {
      int length = row.getSizeInBytes();
      append(length);
      reserve(length);
      System.arraycopy(RowEncoder.bytesOf(row), 0, buffer, size, length);
      size += length;
    }

    private void append(int value) {
      reserve(Integer.BYTES);
      Bytes.putInt(buffer, size, value);
      size += Integer.BYTES;
    }

    private void reserve(int more) {
      if (more > buffer.length - size) {
        if (more > MOST_BYTES - size) {
          throw new IllegalArgumentException(
              "Cannot write a row of %d bytes or more: the most is %d MB. Store large values elsewhere, and their address here."
                  .formatted((long) size + more, MOST_BYTES >> 20));
        }
        buffer = Arrays.copyOf(buffer, Math.clamp(2L * buffer.length, size + more, MOST_BYTES));
      }
    }
  }
}
