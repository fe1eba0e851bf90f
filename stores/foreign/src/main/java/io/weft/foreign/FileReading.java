package io.weft.foreign;

import io.weft.core.port.RowSink;
import io.weft.core.row.RowShape;
import java.io.CharConversionException;
import java.io.IOException;
import java.text.Normalizer;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows a scan of files, to say where one cannot be parsed and which key only looks right. */
final class FileReading implements RowSink {
  private static final Logger LOG = LoggerFactory.getLogger(FileReading.class);

  private final String table;
  private final RowType type;
  private final RowSink rows;

  /** The text columns that may be keys. Emptied after a warning, as one per load will do. */
  private int[] watched;

  private String file = "the files";

  FileReading(String table, RowShape shape, RowSink rows) {
    this.table = table;
    this.type = shape.type();
    this.rows = rows;
    watched =
        IntStream.range(0, type.getFieldCount())
            .filter(at -> shape.primaryKey().isEmpty() || shape.primaryKey().contains(at))
            .filter(at -> type.getTypeAt(at).is(LogicalTypeFamily.CHARACTER_STRING))
            .toArray();
  }

  void begin(Object split) {
    file = Listing.fileOf(split);
  }

  /** For a message: what was being read. */
  String place() {
    return file + " of " + table;
  }

  @Override
  public void accept(RowData row) throws IOException {
    for (int at : watched) {
      String fault = row.isNullAt(at) ? null : faultOf(row.getString(at).toString());
      if (fault != null) {
        LOG.warn(
            "In {}, the value '{}' of `{}` has {}. As a key it matches only text that is spelled the same.",
            place(),
            row.getString(at),
            type.getFieldNames().get(at),
            fault);
        watched = new int[0];
        break;
      }
    }
    rows.accept(row);
  }

  static @Nullable String faultOf(String text) {
    if (text.strip().length() < text.length()) {
      return "white space at an end";
    }
    return Normalizer.isNormalized(text, Normalizer.Form.NFC)
        ? null
        : "an accent that is a character of its own";
  }

  /** What to add to the error of one of Flink's formats, which says only what it met. */
  static String adviceFor(Throwable failure) {
    // The JSON format drops the decoder's error, but quotes the line with a stand-in character.
    if (ExceptionUtils.findThrowable(failure, CharConversionException.class).isPresent()
        || says(failure, "\uFFFD")) {
      return " Save the file as UTF-8.";
    }
    if (says(failure, "fields expected but was 1.")) {
      return " That is an empty line, a title, or another 'csv.field-delimiter'.";
    }
    return says(failure, "For input string: \"\"")
        ? " That is an empty cell or line. Set 'csv.null-literal' = '' to read it as NULL."
        : "";
  }

  private static boolean says(Throwable failure, String text) {
    return ExceptionUtils.findThrowableWithMessage(failure, text).isPresent();
  }
}
