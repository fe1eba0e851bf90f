package io.weft.paimon.write;

import io.weft.core.group.Group;
import io.weft.core.group.WideTable;
import io.weft.core.port.Patch;
import io.weft.core.port.PatchReader;
import io.weft.paimon.WideLayout;
import io.weft.paimon.row.ComposedRow;
import io.weft.paimon.row.PackedRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.flink.FlinkRowWrapper;
import org.apache.paimon.memory.MemorySegment;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.UriReaderFactory;

/**
 * A patch seen as an upsert of the stored table, with NULL in all that it leaves alone. Packed, it
 * is its stamp and the patch.
 */
final class StoredRow extends ComposedRow implements PackedRow {

  // A stored column reads from one of these sources: the key, or one of three per group.
  private static final int KEY = 0;
  private static final int VALUES = 1;
  private static final int KEPT = 2;
  private static final int STAMP = 3;
  private static final int PER_GROUP = 3;

  private final PatchReader reader;
  private final WideTable table;
  private final UriReaderFactory blobs;
  private final BinaryRow stamp = new BinaryRow(1);

  /** Whether all columns are scalars, which Flink and Paimon encode alike. */
  private final boolean scalars;

  // Reused, if all columns are scalars.
  private final BinaryRow key;
  private final BinaryRow[] present;
  private final BinaryRow[] absent;

  // Where the shown patch is.
  private byte[] bytes = {};
  private MemorySegment[] segments = {};
  private int from;
  private int to;

  StoredRow(WideTable table, RowType stored, UriReaderFactory blobs) {
    this(
        table,
        blobs,
        new int[stored.getFieldCount()],
        new int[stored.getFieldCount()],
        stored.getFieldTypes().stream()
            .allMatch(type ->
                type.is(DataTypeRoot.BOOLEAN)
                    || type.isAnyOf(
                        DataTypeFamily.NUMERIC,
                        DataTypeFamily.DATETIME,
                        DataTypeFamily.CHARACTER_STRING,
                        DataTypeFamily.BINARY_STRING)));
    map(stored, table.key(), KEY);
    for (int i = 0; i < table.groups().size(); i++) {
      Group group = table.groups().get(i);
      int base = PER_GROUP * i;
      List<String> values = new ArrayList<>(group.columns());
      values.addAll(WideLayout.countColumns(table, group));
      map(stored, values, base + VALUES);
      map(stored, group.sequence().stream().map(WideLayout::keptColumn).toList(), base + KEPT);
      map(stored, List.of(WideLayout.stampColumn(group)), base + STAMP);
    }
  }

  private StoredRow(
      WideTable table, UriReaderFactory blobs, int[] sourceOf, int[] positionOf, boolean scalars) {
    super(sourceOf, positionOf, new InternalRow[1 + PER_GROUP * table.groups().size()]);
    this.table = table;
    this.blobs = blobs;
    this.scalars = scalars;
    reader = new PatchReader(table);
    key = new BinaryRow(table.key().size());
    present = new BinaryRow[table.groups().size()];
    absent = new BinaryRow[table.groups().size()];
    int stampSize = stamp.getFixedLengthPartSize();
    stamp.pointTo(MemorySegment.wrap(new byte[stampSize]), 0, stampSize);
  }

  private void map(RowType stored, List<String> columns, int source) {
    for (int i = 0; i < columns.size(); i++) {
      int column = stored.getFieldIndex(columns.get(i));
      sourceOf[column] = source;
      positionOf[column] = i;
    }
  }

  void setStamp(long value) {
    stamp.setLong(0, value);
  }

  /** Shows only the key of {@code patch}, which is enough to find its partition and bucket. */
  StoredRow showKey(Patch patch) {
    open(patch.bytes(), 0, patch.bytes().length);
    return this;
  }

  StoredRow show(Patch patch) {
    showKey(patch).showParts();
    return this;
  }

  @SuppressWarnings("ReferenceEquality") // The very array.
  private void open(byte[] array, int start, int end) {
    if (bytes != array) {
      bytes = array;
      segments = new MemorySegment[] {MemorySegment.wrap(array)};
    }
    from = start;
    to = end;
    reader.open(array, start, end);
    sources[KEY] =
        scalars
            ? point(key, start + Integer.BYTES, start + Patch.keySize(array, start))
            : converted(reader.key());
  }

  private void showParts() {
    Arrays.fill(sources, KEY + 1, sources.length, null);
    while (reader.next()) {
      int base = PER_GROUP * reader.group();
      InternalRow row = scalars ? binaryPart() : converted(reader.row());
      sources[base + VALUES] = reader.present() ? row : null;
      sources[base + KEPT] = row;
      sources[base + STAMP] = stamp;
    }
  }

  private BinaryRow binaryPart() {
    BinaryRow[] rows = reader.present() ? present : absent;
    if (rows[reader.group()] == null) {
      rows[reader.group()] = new BinaryRow(reader.arity());
    }
    return point(
        rows[reader.group()], reader.offset() + Patch.PART_HEADER, reader.offset() + reader.size());
  }

  private BinaryRow point(BinaryRow row, int start, int end) {
    row.pointTo(segments, start, end - start);
    return row;
  }

  private InternalRow converted(BinaryRowData row) {
    return FlinkRowWrapper.fromUriReaderFactory(row, blobs, false, false, Set.of());
  }

  @Override
  public int packedSize() {
    return Long.BYTES + to - from;
  }

  @Override
  public void pack(MemorySegment target, int at) {
    target.putLong(at, stamp.getLong(0));
    target.put(at + Long.BYTES, bytes, from, to - from);
  }

  @Override
  public PackedRow twin() {
    return new StoredRow(table, blobs, sourceOf, positionOf, scalars);
  }

  @Override
  public void unpack(byte[] array, int start, int end) {
    open(array, start + Long.BYTES, end);
    setStamp(segments[0].getLong(start));
    showParts();
  }
}
