package io.weft.paimon.read;

import io.weft.core.row.EncodedRow;
import io.weft.core.row.RowEncoder;
import io.weft.core.row.RowShape;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.writer.BinaryRowWriter;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.paimon.data.columnar.BytesColumnVector;
import org.apache.paimon.data.columnar.ColumnVector;
import org.apache.paimon.data.columnar.ColumnarRow;
import org.apache.paimon.data.columnar.IntColumnVector;
import org.apache.paimon.data.columnar.LongColumnVector;
import org.apache.paimon.data.columnar.VectorizedColumnBatch;
import org.apache.paimon.flink.FlinkRowData;

/**
 * A row in a batch of column vectors. When asked for its encoding, it encodes the next rows too, a
 * column at a time, so that each vector and its dictionary are read while they are in the
 * processor's cache.
 */
final class BatchRow extends FlinkRowData implements EncodedRow {
  private static final int AHEAD = 64;

  /** A writer keeps the buffer of its largest row, so one that grew past this is replaced. */
  private static final int MOST_KEPT_BYTES = 1 << 16;

  private final List<LogicalType> types;
  private final RowEncoder.Field[] fields;
  private final BinaryRowData[] encoded = new BinaryRowData[AHEAD];
  private final BinaryRowWriter[] writers = new BinaryRowWriter[AHEAD];
  private final ColumnarRow cursor = new ColumnarRow();
  private final RowData atCursor = new FlinkRowData(cursor);
  private int position;

  /** The rows of the batch that are encoded. */
  private int first;

  private int count;

  BatchRow(RowShape shape) {
    super(null);
    types = shape.type().getChildren().subList(0, shape.selected());
    fields =
        IntStream.range(0, types.size())
            .mapToObj(column -> RowEncoder.field(types.get(column), column))
            .toArray(RowEncoder.Field[]::new);
  }

  /** Becomes the row at this position. Each batch must be begun at 0, and gone through in order. */
  BatchRow moveTo(ColumnarRow next, int inBatch) {
    replace(next);
    position = inBatch;
    if (inBatch == 0) {
      cursor.setVectorizedColumnBatch(next.batch());
      first = 0;
      count = 0;
    }
    return this;
  }

  @Override
  public BinaryRowData selected() {
    if (position >= first + count) {
      encodeAhead(cursor.batch());
    }
    return encoded[position - first];
  }

  private void encodeAhead(VectorizedColumnBatch batch) {
    first = position;
    count = Math.min(AHEAD, batch.getNumRows() - first);
    for (int i = 0; i < count; i++) {
      if (encoded[i] == null || encoded[i].getSizeInBytes() > MOST_KEPT_BYTES) {
        encoded[i] = new BinaryRowData(fields.length);
        writers[i] = new BinaryRowWriter(encoded[i]);
      }
      writers[i].reset();
    }
    for (int column = 0; column < fields.length; column++) {
      ColumnVector vector = batch.columns[column];
      // A loop for each common type lets the compiler inline its vector's methods.
      switch (types.get(column).getTypeRoot()) {
        case INTEGER, DATE -> ints(vector, column);
        case BIGINT -> longs(vector, column);
        case CHAR, VARCHAR -> texts(vector, column);
        default -> others(vector, column);
      }
    }
    for (int i = 0; i < count; i++) {
      writers[i].complete();
    }
  }

  private void ints(ColumnVector vector, int column) {
    for (int i = 0; i < count; i++) {
      if (vector.isNullAt(first + i)) {
        writers[i].setNullAt(column);
      } else {
        writers[i].writeInt(column, ((IntColumnVector) vector).getInt(first + i));
      }
    }
  }

  private void longs(ColumnVector vector, int column) {
    for (int i = 0; i < count; i++) {
      if (vector.isNullAt(first + i)) {
        writers[i].setNullAt(column);
      } else {
        writers[i].writeLong(column, ((LongColumnVector) vector).getLong(first + i));
      }
    }
  }

  private void texts(ColumnVector vector, int column) {
    for (int i = 0; i < count; i++) {
      if (vector.isNullAt(first + i)) {
        writers[i].setNullAt(column);
      } else {
        BytesColumnVector.Bytes text = ((BytesColumnVector) vector).getBytes(first + i);
        writers[i].writeBinary(
            column, Arrays.copyOfRange(text.data, text.offset, text.offset + text.len));
      }
    }
  }

  private void others(ColumnVector vector, int column) {
    for (int i = 0; i < count; i++) {
      if (vector.isNullAt(first + i)) {
        writers[i].setNullAt(column);
      } else {
        cursor.setRowId(first + i);
        fields[column].copy(atCursor, writers[i], column);
      }
    }
  }
}
