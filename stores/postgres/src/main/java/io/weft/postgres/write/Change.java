package io.weft.postgres.write;

import io.weft.core.port.Patch;
import io.weft.core.port.PatchReader;
import java.util.Arrays;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** A patch, opened: its key, and for each group the part's row, if it has one. */
final class Change {
  final RowData key;
  private final @Nullable RowData[] parts;
  private final boolean[] present;

  Change(Patch patch, PatchReader reader, int groups) {
    parts = new RowData[groups];
    present = new boolean[groups];
    key = pin(reader.open(patch).key());
    while (reader.next()) {
      parts[reader.group()] = pin(reader.row());
      present[reader.group()] = reader.present();
    }
  }

  /** The reader reuses its rows, but not their bytes. */
  private static RowData pin(BinaryRowData reused) {
    BinaryRowData row = new BinaryRowData(reused.getArity());
    row.pointTo(reused.getSegments(), reused.getOffset(), reused.getSizeInBytes());
    return row;
  }

  boolean sets(int group) {
    return present[group];
  }

  boolean deletes(int group) {
    return parts[group] != null && !present[group];
  }

  /** Whether it sets or deletes the group. */
  boolean changes(int group) {
    return parts[group] != null;
  }

  boolean changesAll() {
    return !Arrays.asList(parts).contains(null);
  }

  boolean setsNothing() {
    for (boolean set : present) {
      if (set) {
        return false;
      }
    }
    return true;
  }

  /** A value of the group's columns, or of the sequence with which it was deleted. */
  @Nullable Object value(int group, RowData.FieldGetter getter) {
    RowData part = parts[group];
    return part == null ? null : getter.getFieldOrNull(part);
  }
}
