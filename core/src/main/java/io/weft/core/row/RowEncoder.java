package io.weft.core.row;

import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getScale;

import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.writer.BinaryRowWriter;
import org.apache.flink.table.data.writer.BinaryWriter;
import org.apache.flink.table.runtime.typeutils.InternalSerializers;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Copies some columns of a row into Flink's binary format, without boxing. One per thread. */
public final class RowEncoder {
  private final int[] columns;
  private final Field[] fields;
  private final BinaryRowData encoded;
  private final BinaryRowWriter writer;

  /** Copies one column's value, which is not NULL. */
  public interface Field {
    void copy(RowData row, BinaryRowWriter writer, int to);
  }

  public RowEncoder(RowType type, List<Integer> columns) {
    this.columns = columns.stream().mapToInt(Integer::intValue).toArray();
    this.encoded = new BinaryRowData(columns.size());
    this.writer = new BinaryRowWriter(encoded);
    this.fields = new Field[columns.size()];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = field(type.getTypeAt(this.columns[i]), this.columns[i]);
    }
  }

  /**
   * Returns an insert row that is valid until the next call. It starts at offset 0 of one heap
   * segment.
   */
  public BinaryRowData encode(RowData row) {
    writer.reset();
    for (int i = 0; i < fields.length; i++) {
      if (row.isNullAt(columns[i])) {
        writer.setNullAt(i);
      } else {
        fields[i].copy(row, writer, i);
      }
    }
    writer.complete();
    return encoded;
  }

  /** The array behind a row that {@link #encode} returned. */
  public static byte[] bytesOf(BinaryRowData encoded) {
    return encoded.getSegments()[0].getArray();
  }

  public static Field field(LogicalType type, int column) {
    return switch (type.getTypeRoot()) {
      case INTEGER, DATE -> (row, writer, to) -> writer.writeInt(to, row.getInt(column));
      case BIGINT -> (row, writer, to) -> writer.writeLong(to, row.getLong(column));
      case DOUBLE -> (row, writer, to) -> writer.writeDouble(to, row.getDouble(column));
      case CHAR, VARCHAR -> (row, writer, to) -> writer.writeString(to, row.getString(column));
      case DECIMAL -> {
        int precision = getPrecision(type);
        int scale = getScale(type);
        yield (row, writer, to) ->
            writer.writeDecimal(to, row.getDecimal(column, precision, scale), precision);
      }
      default -> {
        RowData.FieldGetter getter = RowData.createFieldGetter(type, column);
        TypeSerializer<?> serializer = InternalSerializers.create(type);
        yield (row, writer, to) ->
            BinaryWriter.write(writer, to, getter.getFieldOrNull(row), type, serializer);
      }
    };
  }
}
