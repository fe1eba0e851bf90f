package io.weft.paimon.parquet;

import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.format.FileFormatFactory.FormatContext;
import org.apache.paimon.format.FormatWriter;
import org.apache.paimon.format.parquet.ParquetSchemaConverter;
import org.apache.paimon.format.parquet.writer.StreamOutputFile;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.options.MemorySize;
import org.apache.paimon.shade.org.apache.parquet.column.ParquetProperties;
import org.apache.paimon.shade.org.apache.parquet.hadoop.CodecFactory;
import org.apache.paimon.shade.org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.paimon.shade.org.apache.parquet.hadoop.ParquetWriter;
import org.apache.paimon.shade.org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.paimon.shade.org.apache.parquet.schema.MessageType;
import org.apache.paimon.types.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Writes a Parquet file with the schema, encodings and statistics that Paimon would give it.
 *
 * <p>Parquet's own writer takes every value through a dozen calls. Here a {@link Column} gathers a
 * page and encodes it in one go. Compression, indexes and the footer stay Parquet's.
 */
final class PagedWriter implements FormatWriter {

  private static final String DICTIONARY = "parquet.enable.dictionary";
  private static final int ROWS_PER_SIZE_CHECK = 64;

  private final RowType type;
  private final MessageType schema;
  private final ParquetProperties properties;
  private final long rowGroupSize;
  private final CodecFactory codecs;
  private final CompressionCodecName codec;
  private final ParquetFileWriter file;

  private RowGroup group;

  /** Set while a row is half written, so that closing after a failure writes nothing more. */
  private boolean torn;

  private boolean closed;

  /** Whether a table with the option {@code key} can use this writer. */
  static boolean honours(String key) {
    return !key.startsWith("parquet.") || key.startsWith(DICTIONARY);
  }

  PagedWriter(
      RowType type, FormatContext context, PositionOutputStream out, @Nullable String compression)
      throws IOException {
    this.type = type;
    schema = ParquetSchemaConverter.convertToParquetMessageType(type);
    properties = properties(context.options().toMap());
    MemorySize blockSize = context.blockSize();
    rowGroupSize = blockSize == null ? ParquetWriter.DEFAULT_BLOCK_SIZE : blockSize.getBytes();
    Configuration settings = new Configuration(false);
    settings.setInt("parquet.compression.codec.zstd.level", context.zstdLevel());
    codecs = new CodecFactory(settings, properties.getPageSizeThreshold());
    codec =
        CompressionCodecName.fromConf("none".equalsIgnoreCase(compression) ? null : compression);
    group = new RowGroup(type, schema, properties, codecs.getCompressor(codec));
    file =
        new ParquetFileWriter(
            new StreamOutputFile(out),
            schema,
            ParquetFileWriter.Mode.CREATE,
            rowGroupSize,
            ParquetWriter.MAX_PADDING_SIZE_DEFAULT,
            null,
            properties);
    file.start();
  }

  private static ParquetProperties properties(Map<String, String> options) {
    ParquetProperties.Builder builder = ParquetProperties.builder();
    options.forEach((key, value) -> {
      if (key.equals(DICTIONARY)) {
        builder.withDictionaryEncoding(Boolean.parseBoolean(value));
      } else if (key.startsWith(DICTIONARY + "#")) {
        builder.withDictionaryEncoding(
            key.substring(DICTIONARY.length() + 1), Boolean.parseBoolean(value));
      }
    });
    return builder.build();
  }

  @Override
  public void addElement(InternalRow row) throws IOException {
    torn = true;
    group.add(row);
    if (group.rows() % ROWS_PER_SIZE_CHECK == 0 && group.size() >= rowGroupSize) {
      group.writeTo(file);
      group.close();
      group = new RowGroup(type, schema, properties, codecs.getCompressor(codec));
    }
    torn = false;
  }

  @Override
  public boolean reachTargetSize(boolean suggestedCheck, long targetSize) throws IOException {
    return suggestedCheck && file.getPos() + group.size() >= targetSize;
  }

  @Override
  public void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    try (file;
        RowGroup last = group) {
      if (!torn) {
        last.writeTo(file);
        file.end(Map.of());
      }
    } finally {
      codecs.release();
    }
  }

  /** The footer, from which Paimon takes the file's statistics. */
  @Override
  public @Nullable Object writerMetadata() {
    return closed && !torn ? file.getFooter() : null;
  }
}
