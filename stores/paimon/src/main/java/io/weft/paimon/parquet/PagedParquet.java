package io.weft.paimon.parquet;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.api.ValidationException;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.format.FileFormatFactory;
import org.apache.paimon.format.FormatWriterFactory;
import org.apache.paimon.format.parquet.ParquetFileFormat;
import org.apache.paimon.format.parquet.ParquetWriterFactory;
import org.apache.paimon.types.RowType;

/**
 * Paimon's Parquet format with {@link PagedWriter} as its writer.
 *
 * <p>Paimon finds a format only by name, so this one has a name of its own. It is for a running
 * writer alone: it must reach neither a table's schema nor a file's name.
 */
public final class PagedParquet implements FileFormatFactory {

  private static final String NAME = "weft-internal-parquet";

  /** Set beside the name by {@link #select}, which tells a writer's choice from a user's. */
  private static final String SELECTED = NAME + ".selected";

  /** A writer's options, with this format in place of Parquet where it can honour all of them. */
  @SuppressWarnings("ReferenceEquality") // The very loader.
  public static CoreOptions select(Map<String, String> options) {
    CoreOptions given = CoreOptions.fromMap(options);
    if (!given.fileFormatString().equals(CoreOptions.FILE_FORMAT_PARQUET)
        || !options.keySet().stream().allMatch(PagedWriter::honours)
        // Paimon looks for formats only in its own class loader.
        || FileFormat.class.getClassLoader() != PagedParquet.class.getClassLoader()) {
      return given;
    }
    Map<String, String> selected = new HashMap<>(options);
    selected.put(CoreOptions.FILE_FORMAT.key(), NAME);
    selected.put(SELECTED, "true");
    return CoreOptions.fromMap(selected);
  }

  /** The format by which files written as {@code format} are named and read. */
  public static String storedAs(String format) {
    return format.equals(NAME) ? CoreOptions.FILE_FORMAT_PARQUET : format;
  }

  @Override
  public String identifier() {
    return NAME;
  }

  @Override
  public FileFormat create(FormatContext context) {
    if (!context.options().containsKey(SELECTED)) {
      throw new ValidationException(
          "Cannot use the file format '"
              + NAME
              + "': no reader without Weft could open the table. Use 'parquet', which Weft writes in this way by itself.");
    }
    return new ParquetFileFormat(context) {
      @Override
      public String getFormatIdentifier() {
        return NAME;
      }

      @Override
      public FormatWriterFactory createWriterFactory(RowType type) {
        FormatWriterFactory paimon = super.createWriterFactory(type);
        // Any other factory shreds variants or maps, and so chooses the file's columns itself.
        return paimon instanceof ParquetWriterFactory
            ? (out, compression) -> new PagedWriter(type, context, out, compression)
            : paimon;
      }
    };
  }
}
