package io.weft.core.port;

import io.weft.core.group.Group;
import io.weft.core.group.WideTable;
import io.weft.core.row.Bytes;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * A cursor over the parts of a {@link Patch}, which copies nothing. One per thread.
 *
 * <p>The rows that it returns are reused, one for the key and two for each group, so all parts of
 * one patch can be held together.
 */
public final class PatchReader {

  private final BinaryRowData key;
  private final BinaryRowData[] rowsByTag;
  private byte[] bytes = {};
  private MemorySegment[] segments = {};
  private int start;
  private int end;
  private int part;
  private int nextPart;
  private int tag;

  public PatchReader(WideTable table) {
    key = new BinaryRowData(table.key().size());
    rowsByTag = new BinaryRowData[2 * table.groups().size()];
    for (int i = 0; i < table.groups().size(); i++) {
      Group group = table.groups().get(i);
      rowsByTag[Patch.tag(i, true)] =
          new BinaryRowData(group.columns().size() + table.counts(group));
      rowsByTag[Patch.tag(i, false)] = new BinaryRowData(group.sequence().size());
    }
  }

  /** Moves to before the first part of {@code patch}. */
  public PatchReader open(Patch patch) {
    return open(patch.bytes(), 0, patch.bytes().length);
  }

  /** The same for a patch that was copied to this range of {@code array}. */
  public PatchReader open(byte[] array, int from, int to) {
    bytes = array;
    start = from;
    end = to;
    nextPart = from + Patch.keySize(array, from);
    return this;
  }

  /** Moves to the next part, if there is one. */
  public boolean next() {
    if (nextPart == end) {
      return false;
    }
    seek(bytes, nextPart);
    return true;
  }

  /** Moves to a part that was copied to {@code offset} of {@code array}. */
  public PatchReader seek(byte[] array, int offset) {
    bytes = array;
    part = offset;
    nextPart = offset + Patch.partSize(array, offset);
    tag = Bytes.getInt(array, offset);
    return this;
  }

  /** The key of the opened patch, in the order of {@link WideTable#key()}. */
  public BinaryRowData key() {
    key.pointTo(segments(), start + Integer.BYTES, Bytes.getInt(bytes, start));
    return key;
  }

  /** The part's index in {@link WideTable#groups()}. */
  public int group() {
    return tag >> 1;
  }

  /** Whether the part sets its group rather than deletes it. */
  public boolean present() {
    return (tag & 1) != 0;
  }

  /** The part's {@link Group#columns()} if it is present, or else its {@link Group#sequence()}. */
  public BinaryRowData row() {
    BinaryRowData row = rowsByTag[tag];
    row.pointTo(segments(), part + Patch.PART_HEADER, size() - Patch.PART_HEADER);
    return row;
  }

  /** How many columns {@link #row()} has. */
  public int arity() {
    return rowsByTag[tag].getArity();
  }

  /** Where the part starts in the patch's bytes. */
  public int offset() {
    return part;
  }

  /** The part's size in bytes. */
  public int size() {
    return nextPart - part;
  }

  /** Made on demand, as most patches are only copied. */
  @SuppressWarnings("ReferenceEquality") // The very array.
  private MemorySegment[] segments() {
    if (segments.length == 0 || segments[0].getArray() != bytes) {
      segments = new MemorySegment[] {MemorySegmentFactory.wrap(bytes)};
    }
    return segments;
  }
}
