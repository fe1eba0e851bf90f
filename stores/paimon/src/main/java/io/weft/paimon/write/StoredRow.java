package io.weft.paimon.write;

import io.weft.core.group.Group;
import io.weft.core.group.WideTable;
import io.weft.core.port.Patch;
import io.weft.core.port.PatchReader;
import io.weft.paimon.WideLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Blob;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.InternalVector;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.variant.Variant;
import org.apache.paimon.flink.FlinkRowWrapper;
import org.apache.paimon.memory.MemorySegment;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.UriReaderFactory;

/** A patch seen as an upsert of the stored table, with NULL in all that it leaves alone. */
final class StoredRow implements InternalRow {

  // A stored column reads from one of these sources: the key, or one of three per group.
  private static final int KEY = 0;
  private static final int VALUES = 1;
  private static final int KEPT = 2;
  private static final int STAMP = 3;
  private static final int PER_GROUP = 3;

  private final PatchReader reader;
  private final UriReaderFactory blobs;
  private final int keyArity;
  private final int[] sourceOf;
  private final int[] positionOf;
  private final InternalRow[] sources;
  private final InternalRow nulls;
  private final GenericRow stamp = new GenericRow(1);

  /** Whether all columns are scalars, which Flink and Paimon encode alike. */
  private final boolean scalars;

  private MemorySegment[] segments = {};

  StoredRow(WideTable table, RowType stored, UriReaderFactory blobs) {
    this.blobs = blobs;
    reader = new PatchReader(table);
    keyArity = table.key().size();
    scalars =
        stored.getFieldTypes().stream()
            .allMatch(
                type ->
                    type.is(DataTypeRoot.BOOLEAN)
                        || type.isAnyOf(
                            DataTypeFamily.NUMERIC,
                            DataTypeFamily.DATETIME,
                            DataTypeFamily.CHARACTER_STRING,
                            DataTypeFamily.BINARY_STRING));
    sourceOf = new int[stored.getFieldCount()];
    positionOf = new int[stored.getFieldCount()];
    sources = new InternalRow[1 + PER_GROUP * table.groups().size()];
    nulls = new GenericRow(stored.getFieldCount());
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
    Arrays.fill(sources, nulls);
  }

  private void map(RowType stored, List<String> columns, int source) {
    for (int i = 0; i < columns.size(); i++) {
      int column = stored.getFieldIndex(columns.get(i));
      sourceOf[column] = source;
      positionOf[column] = i;
    }
  }

  void setStamp(long value) {
    stamp.setField(0, value);
  }

  /** Shows only the key of {@code patch}, which is enough to find its partition and bucket. */
  StoredRow showKey(Patch patch) {
    segments = new MemorySegment[] {MemorySegment.wrap(patch.bytes())};
    reader.open(patch);
    sources[KEY] =
        scalars ? binary(keyArity, Integer.BYTES, patch.keyEnd()) : converted(reader.key());
    return this;
  }

  StoredRow show(Patch patch) {
    Arrays.fill(sources, nulls);
    showKey(patch);
    while (reader.next()) {
      int base = PER_GROUP * reader.group();
      InternalRow row =
          scalars
              ? binary(
                  reader.arity(),
                  reader.offset() + Patch.PART_HEADER,
                  reader.offset() + reader.size())
              : converted(reader.row());
      sources[base + VALUES] = reader.present() ? row : nulls;
      sources[base + KEPT] = row;
      sources[base + STAMP] = stamp;
    }
    return this;
  }

  private InternalRow binary(int arity, int from, int to) {
    BinaryRow same = new BinaryRow(arity);
    same.pointTo(segments, from, to - from);
    return same;
  }

  private InternalRow converted(BinaryRowData row) {
    return FlinkRowWrapper.fromUriReaderFactory(row, blobs, false, false, Set.of());
  }

  private InternalRow source(int column) {
    return sources[sourceOf[column]];
  }

  @Override
  public int getFieldCount() {
    return sourceOf.length;
  }

  @Override
  public RowKind getRowKind() {
    return RowKind.INSERT;
  }

  @Override
  public void setRowKind(RowKind kind) {
    throw new UnsupportedOperationException("A wide table stores only upserts.");
  }

  @Override
  public boolean isNullAt(int column) {
    return source(column).isNullAt(positionOf[column]);
  }

  @Override
  public boolean getBoolean(int column) {
    return source(column).getBoolean(positionOf[column]);
  }

  @Override
  public byte getByte(int column) {
    return source(column).getByte(positionOf[column]);
  }

  @Override
  public short getShort(int column) {
    return source(column).getShort(positionOf[column]);
  }

  @Override
  public int getInt(int column) {
    return source(column).getInt(positionOf[column]);
  }

  @Override
  public long getLong(int column) {
    return source(column).getLong(positionOf[column]);
  }

  @Override
  public float getFloat(int column) {
    return source(column).getFloat(positionOf[column]);
  }

  @Override
  public double getDouble(int column) {
    return source(column).getDouble(positionOf[column]);
  }

  @Override
  public BinaryString getString(int column) {
    return source(column).getString(positionOf[column]);
  }

  @Override
  public Decimal getDecimal(int column, int precision, int scale) {
    return source(column).getDecimal(positionOf[column], precision, scale);
  }

  @Override
  public Timestamp getTimestamp(int column, int precision) {
    return source(column).getTimestamp(positionOf[column], precision);
  }

  @Override
  public byte[] getBinary(int column) {
    return source(column).getBinary(positionOf[column]);
  }

  @Override
  public Variant getVariant(int column) {
    return source(column).getVariant(positionOf[column]);
  }

  @Override
  public Blob getBlob(int column) {
    return source(column).getBlob(positionOf[column]);
  }

  @Override
  public InternalArray getArray(int column) {
    return source(column).getArray(positionOf[column]);
  }

  @Override
  public InternalVector getVector(int column) {
    return source(column).getVector(positionOf[column]);
  }

  @Override
  public InternalMap getMap(int column) {
    return source(column).getMap(positionOf[column]);
  }

  @Override
  public InternalRow getRow(int column, int fields) {
    return source(column).getRow(positionOf[column], fields);
  }
}
