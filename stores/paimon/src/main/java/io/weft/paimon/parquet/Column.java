package io.weft.paimon.parquet;

import java.io.IOException;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.shade.org.apache.parquet.bytes.BytesInput;
import org.apache.paimon.shade.org.apache.parquet.column.ColumnDescriptor;
import org.apache.paimon.shade.org.apache.parquet.column.Encoding;
import org.apache.paimon.shade.org.apache.parquet.column.ParquetProperties;
import org.apache.paimon.shade.org.apache.parquet.column.page.PageWriter;
import org.apache.paimon.shade.org.apache.parquet.column.statistics.Statistics;
import org.apache.paimon.shade.org.apache.parquet.schema.PrimitiveType;
import org.apache.paimon.shade.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.jspecify.annotations.Nullable;

/** One row group's chunk of a top-level column that Parquet stores as integers or as text. */
final class Column {

  /** How a field becomes a Parquet value. */
  private enum Reading {
    BYTE,
    SHORT,
    INT,
    LONG,
    DECIMAL_AS_INT,
    DECIMAL_AS_LONG,
    MILLIS,
    MICROS,
    STRING
  }

  private final Reading reading;
  private final int precision;
  private final int scale;
  private final PrimitiveType stored;
  private final boolean optional;
  private final int pageRows;
  private final int pageBytes;
  private final PageWriter pages;
  private final PlainValues values;
  private final Presence presence = new Presence();

  private final @Nullable Dictionary dictionary;
  private int rows;
  private int nulls;

  /** Null for a column of any other type. */
  static @Nullable Column of(
      DataType type, ColumnDescriptor column, ParquetProperties properties, PageWriter pages) {
    Reading reading = reading(type, column.getPrimitiveType().getPrimitiveTypeName());
    return reading == null ? null : new Column(reading, type, column, properties, pages);
  }

  private static @Nullable Reading reading(DataType type, PrimitiveTypeName stored) {
    if (stored == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY || stored == PrimitiveTypeName.INT96) {
      return null;
    }
    return switch (type.getTypeRoot()) {
      case TINYINT -> Reading.BYTE;
      case SMALLINT -> Reading.SHORT;
      case INTEGER, DATE, TIME_WITHOUT_TIME_ZONE -> Reading.INT;
      case BIGINT -> Reading.LONG;
      case DECIMAL ->
          stored == PrimitiveTypeName.INT32 ? Reading.DECIMAL_AS_INT : Reading.DECIMAL_AS_LONG;
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          DataTypeChecks.getPrecision(type) <= 3 ? Reading.MILLIS : Reading.MICROS;
      case CHAR, VARCHAR -> Reading.STRING;
      default -> null;
    };
  }

  private Column(
      Reading reading,
      DataType type,
      ColumnDescriptor column,
      ParquetProperties properties,
      PageWriter pages) {
    this.reading = reading;
    this.pages = pages;
    boolean decimal = reading == Reading.DECIMAL_AS_INT || reading == Reading.DECIMAL_AS_LONG;
    boolean timestamp = reading == Reading.MILLIS || reading == Reading.MICROS;
    precision = decimal || timestamp ? DataTypeChecks.getPrecision(type) : 0;
    scale = decimal ? DataTypeChecks.getScale(type) : 0;
    stored = column.getPrimitiveType();
    optional = column.getMaxDefinitionLevel() > 0;
    pageRows = properties.getPageRowCountLimit();
    pageBytes = properties.getPageSizeThreshold();
    values = new PlainValues(stored.getPrimitiveTypeName());
    dictionary =
        properties.isDictionaryEnabled(column)
            ? new Dictionary(stored.getPrimitiveTypeName(), properties)
            : null;
  }

  /** Adds NULL if there is no row. */
  void add(@Nullable InternalRow row, int at) throws IOException {
    if (row != null && !row.isNullAt(at)) {
      presence.set(rows);
      addValue(row, at);
    } else if (optional) {
      nulls++;
    } else {
      throw new IllegalArgumentException(
          "Cannot store NULL in column `" + stored.getName() + "`. Give it a value in every row.");
    }
    if (++rows == pageRows || values.size() >= pageBytes) {
      writePage();
    }
  }

  private void addValue(InternalRow row, int at) {
    switch (reading) {
      case BYTE -> values.addInt(row.getByte(at));
      case SHORT -> values.addInt(row.getShort(at));
      case INT -> values.addInt(row.getInt(at));
      case LONG -> values.addLong(row.getLong(at));
      case DECIMAL_AS_INT ->
          values.addInt((int) row.getDecimal(at, precision, scale).toUnscaledLong());
      case DECIMAL_AS_LONG -> values.addLong(row.getDecimal(at, precision, scale).toUnscaledLong());
      case MILLIS -> values.addLong(row.getTimestamp(at, precision).getMillisecond());
      case MICROS -> values.addLong(row.getTimestamp(at, precision).toMicros());
      case STRING -> values.addString(row.getString(at));
    }
  }

  long size() {
    return pages.getMemSize() + values.size();
  }

  /** Writes the last page and the dictionary. */
  void finish() throws IOException {
    if (rows > 0) {
      writePage();
    }
    if (dictionary != null) {
      dictionary.writeTo(pages);
    }
  }

  private void writePage() throws IOException {
    Statistics<?> statistics = Statistics.createStats(stored);
    statistics.incrementNumNulls(nulls);
    values.bound(statistics);
    BytesInput numbers = dictionary == null ? null : dictionary.encode(values);
    BytesInput encoded = numbers == null ? values.bytes() : numbers;
    Encoding encoding = numbers == null ? Encoding.PLAIN : Dictionary.ENCODING;
    BytesInput page = optional ? BytesInput.concat(presence.drain(rows), encoded) : encoded;
    pages.writePage(page, rows, rows, statistics, Encoding.RLE, Encoding.RLE, encoding);
    values.clear();
    rows = 0;
    nulls = 0;
  }
}
