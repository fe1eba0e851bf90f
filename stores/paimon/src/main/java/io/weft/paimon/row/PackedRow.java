package io.weft.paimon.row;

import org.apache.paimon.data.InternalRow;
import org.apache.paimon.memory.MemorySegment;

/** A row with bytes of its own, which are fewer and cheaper to come by than a binary row's. */
public interface PackedRow extends InternalRow {

  int packedSize();

  void pack(MemorySegment target, int at);

  /** A new row that can {@link #unpack} what this one packs. */
  PackedRow twin();

  /** Shows the row that was packed to these bytes, for as long as they stay unchanged. */
  void unpack(byte[] bytes, int from, int to);
}
