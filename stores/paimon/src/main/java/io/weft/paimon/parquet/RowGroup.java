package io.weft.paimon.parquet;

import io.weft.paimon.row.ComposedRow;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.JoinedRow;
import org.apache.paimon.format.parquet.writer.ParquetRowDataWriter;
import org.apache.paimon.shade.org.apache.parquet.column.ColumnDescriptor;
import org.apache.paimon.shade.org.apache.parquet.column.ColumnWriteStore;
import org.apache.paimon.shade.org.apache.parquet.column.ParquetProperties;
import org.apache.paimon.shade.org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.paimon.shade.org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.paimon.shade.org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.paimon.shade.org.apache.parquet.io.ColumnIOFactory;
import org.apache.paimon.shade.org.apache.parquet.io.api.RecordConsumer;
import org.apache.paimon.shade.org.apache.parquet.schema.MessageType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.ProjectedRow;
import org.jspecify.annotations.Nullable;

/** One row group in memory. Fields of a type that no {@link Column} takes go to Paimon's writer. */
final class RowGroup implements AutoCloseable {

  private final ColumnChunkPageWriteStore pages;

  /** By field; null for the other fields. */
  private final @Nullable Column[] columns;

  private final ProjectedRow others;
  private final ColumnWriteStore otherColumns;
  private final RecordConsumer otherRecords;
  private final ParquetRowDataWriter otherWriter;
  private long rows;

  RowGroup(
      RowType type,
      MessageType schema,
      ParquetProperties properties,
      BytesInputCompressor compressor) {
    pages =
        new ColumnChunkPageWriteStore(
            compressor,
            schema,
            properties.getAllocator(),
            properties.getColumnIndexTruncateLength(),
            properties.getPageWriteChecksumEnabled());
    columns = new Column[type.getFieldCount()];
    for (int i = 0; i < columns.length; i++) {
      if (schema.getType(i).isPrimitive()) {
        ColumnDescriptor column =
            schema.getColumnDescription(new String[] {schema.getFieldName(i)});
        columns[i] = Column.of(type.getTypeAt(i), column, properties, pages.getPageWriter(column));
      }
    }
    int[] rest = IntStream.range(0, columns.length).filter(i -> columns[i] == null).toArray();
    MessageType restSchema =
        new MessageType(schema.getName(), Arrays.stream(rest).mapToObj(schema::getType).toList());
    others = ProjectedRow.from(rest);
    otherColumns = properties.newColumnWriteStore(restSchema, pages);
    otherRecords = new ColumnIOFactory().getColumnIO(restSchema).getRecordWriter(otherColumns);
    otherWriter = new ParquetRowDataWriter(otherRecords, type.project(rest), restSchema);
  }

  void add(InternalRow row) throws IOException {
    add(row, 0, columns.length);
    if (others.getFieldCount() > 0) {
      otherWriter.write(others.replaceRow(row));
    }
    rows++;
  }

  /**
   * Paimon joins a record from its key, its kind and its value. Each is read without that detour.
   */
  private void add(InternalRow part, int from, int to) throws IOException {
    if (part instanceof JoinedRow joined) {
      int middle = from + joined.row1().getFieldCount();
      add(joined.row1(), from, middle);
      add(joined.row2(), middle, to);
      return;
    }
    for (int i = from; i < to; i++) {
      Column column = columns[i];
      if (column != null) {
        add(column, part, i - from);
      }
    }
  }

  /** Goes straight to the row that holds the field, and so looks for it only once. */
  private static void add(Column column, @Nullable InternalRow row, int at) throws IOException {
    while (row instanceof ComposedRow composed) {
      row = composed.source(at);
      at = composed.position(at);
    }
    column.add(row, at);
  }

  long rows() {
    return rows;
  }

  /** About how many bytes the rows will take in the file. */
  long size() {
    long size = otherColumns.getBufferedSize();
    for (Column column : columns) {
      size += column == null ? 0 : column.size();
    }
    return size;
  }

  void writeTo(ParquetFileWriter file) throws IOException {
    if (rows == 0) {
      return;
    }
    for (Column column : columns) {
      if (column != null) {
        column.finish();
      }
    }
    otherRecords.flush();
    otherColumns.flush();
    file.startBlock(rows);
    pages.flushToFileWriter(file);
    file.endBlock();
  }

  /** Parquet's buffers are all on the heap, so this only follows its protocol. */
  @Override
  public void close() {
    otherColumns.close();
    pages.close();
  }
}
