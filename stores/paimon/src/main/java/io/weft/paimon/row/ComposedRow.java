package io.weft.paimon.row;

import java.util.Objects;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Blob;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.InternalVector;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.variant.Variant;
import org.apache.paimon.types.RowKind;
import org.jspecify.annotations.Nullable;

/** An upsert whose fields lie in a few other rows, its sources. A missing source's are all NULL. */
public class ComposedRow implements InternalRow {

  /** By column: the number of its source, and its position there. */
  protected final int[] sourceOf;

  protected final int[] positionOf;
  protected final @Nullable InternalRow[] sources;

  /** Keeps the arrays, and so shows later changes to them. */
  public ComposedRow(int[] sourceOf, int[] positionOf, @Nullable InternalRow[] sources) {
    this.sourceOf = sourceOf;
    this.positionOf = positionOf;
    this.sources = sources;
  }

  public final @Nullable InternalRow source(int column) {
    return sources[sourceOf[column]];
  }

  /** Where the column is in its {@link #source}. */
  public final int position(int column) {
    return positionOf[column];
  }

  private InternalRow present(int column) {
    return Objects.requireNonNull(source(column));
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
    InternalRow source = source(column);
    return source == null || source.isNullAt(positionOf[column]);
  }

  @Override
  public boolean getBoolean(int column) {
    return present(column).getBoolean(positionOf[column]);
  }

  @Override
  public byte getByte(int column) {
    return present(column).getByte(positionOf[column]);
  }

  @Override
  public short getShort(int column) {
    return present(column).getShort(positionOf[column]);
  }

  @Override
  public int getInt(int column) {
    return present(column).getInt(positionOf[column]);
  }

  @Override
  public long getLong(int column) {
    return present(column).getLong(positionOf[column]);
  }

  @Override
  public float getFloat(int column) {
    return present(column).getFloat(positionOf[column]);
  }

  @Override
  public double getDouble(int column) {
    return present(column).getDouble(positionOf[column]);
  }

  @Override
  public BinaryString getString(int column) {
    return present(column).getString(positionOf[column]);
  }

  @Override
  public Decimal getDecimal(int column, int precision, int scale) {
    return present(column).getDecimal(positionOf[column], precision, scale);
  }

  @Override
  public Timestamp getTimestamp(int column, int precision) {
    return present(column).getTimestamp(positionOf[column], precision);
  }

  @Override
  public byte[] getBinary(int column) {
    return present(column).getBinary(positionOf[column]);
  }

  @Override
  public Variant getVariant(int column) {
    return present(column).getVariant(positionOf[column]);
  }

  @Override
  public Blob getBlob(int column) {
    return present(column).getBlob(positionOf[column]);
  }

  @Override
  public InternalArray getArray(int column) {
    return present(column).getArray(positionOf[column]);
  }

  @Override
  public InternalVector getVector(int column) {
    return present(column).getVector(positionOf[column]);
  }

  @Override
  public InternalMap getMap(int column) {
    return present(column).getMap(positionOf[column]);
  }

  @Override
  public InternalRow getRow(int column, int fields) {
    return present(column).getRow(positionOf[column], fields);
  }
}
