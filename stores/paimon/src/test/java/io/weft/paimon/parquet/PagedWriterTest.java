package io.weft.paimon.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongFunction;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.JoinedRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.format.FormatReaderContext;
import org.apache.paimon.format.FormatWriter;
import org.apache.paimon.format.SimpleColStats;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.shade.org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.paimon.statistics.SimpleColStatsCollector;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Paimon reads back what was written, and finds the statistics that its own writer gives. */
class PagedWriterTest {

  private record Kind(DataType type, LongFunction<Object> value) {}

  private static final List<Kind> KINDS =
      List.of(
          new Kind(DataTypes.TINYINT(), n -> (byte) n),
          new Kind(DataTypes.SMALLINT(), n -> (short) n),
          new Kind(DataTypes.INT(), n -> (int) n),
          new Kind(DataTypes.DATE(), n -> (int) (n % 10_000)),
          new Kind(DataTypes.TIME(3), n -> Math.floorMod(n, 86_400_000)),
          new Kind(DataTypes.BIGINT(), n -> n),
          new Kind(DataTypes.DECIMAL(9, 2), n -> decimal(n % 1_000_000_000, 9)),
          new Kind(DataTypes.DECIMAL(18, 2), n -> decimal(n / 10, 18)),
          new Kind(DataTypes.DECIMAL(30, 2), n -> decimal(n, 30)),
          new Kind(DataTypes.TIMESTAMP(3), n -> Timestamp.fromEpochMillis(n >> 24)),
          new Kind(DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(6), n -> Timestamp.fromMicros(n >> 14)),
          new Kind(DataTypes.TIMESTAMP(9), n -> Timestamp.fromEpochMillis(n >>> 24, 7)),
          new Kind(DataTypes.STRING(), PagedWriterTest::text),
          new Kind(DataTypes.BOOLEAN(), n -> n < 0),
          new Kind(DataTypes.ARRAY(DataTypes.BIGINT()), n -> new GenericArray(new long[] {n})));

  private static final RowType TYPE =
      RowType.builder()
          .field("id", DataTypes.INT().notNull())
          .fields(KINDS.stream().map(Kind::type).toArray(DataType[]::new))
          .build();

  private static final FileFormat PAIMON = FileFormat.fileFormat(CoreOptions.fromMap(Map.of()));

  private final FileIO files = LocalFileIO.create();

  @TempDir java.nio.file.Path directory;

  private static Decimal decimal(long unscaled, int precision) {
    return Decimal.fromBigDecimal(BigDecimal.valueOf(unscaled, 2), precision, 2);
  }

  /** Long enough to fill pages and dictionaries before their row count does. */
  private static BinaryString text(long n) {
    return BinaryString.fromString(((n < 0 ? "é" : "a") + n).repeat(Math.floorMod(n, 9)));
  }

  @ParameterizedTest
  @CsvSource({
    // A dictionary that lasts, one that overflows on a later page, and one that is never used.
    "21000, 21000, zstd, 128 mb",
    "41003, 20000, zstd, 128 mb",
    "22000, 0, none, 128 mb",
    "3000, 1000, snappy, 64 kb",
    "1, 0, zstd, 128 mb"
  })
  void equalsPaimonsWriter(int count, int repetitive, String compression, String blockSize)
      throws IOException {
    List<InternalRow> rows = rows(count, repetitive);
    FileFormat paged =
        FileFormat.fileFormat(PagedParquet.select(Map.of("file.block-size", blockSize)));
    Path ours = new Path(directory.toString(), "ours");
    Path theirs = new Path(directory.toString(), "theirs");
    FormatWriter writer = write(paged, ours, compression, rows);
    FormatWriter stock = write(PAIMON, theirs, compression, rows);

    assertThat(writer).isInstanceOf(PagedWriter.class);
    InternalRowSerializer serializer = new InternalRowSerializer(TYPE);
    List<BinaryRow> expected = rows.stream().map(r -> serializer.toBinaryRow(r).copy()).toList();
    assertThat(read(ours, List.of())).isEqualTo(expected);
    assertThat(read(ours, List.of(new PredicateBuilder(TYPE).equal(0, count - 1))))
        .contains(expected.get(count - 1))
        .hasSizeLessThanOrEqualTo(2000);
    assertThat(statistics(ours)).containsExactly(statistics(theirs));
    if (((ParquetMetadata) writer.writerMetadata()).getBlocks().size() == 1) {
      assertThat(files.getFileSize(ours)).isLessThan(files.getFileSize(theirs) * 11 / 10);
      assertThat(blockSize).isEqualTo("128 mb");
      assertThat(encodings(writer)).isEqualTo(encodings(stock));
    }
  }

  /** For each column, whether it has a dictionary, and whether any page does without. */
  private static List<List<Boolean>> encodings(FormatWriter writer) {
    return ((ParquetMetadata) writer.writerMetadata())
        .getBlocks().get(0).getColumns().stream()
            .map(column -> column.getEncodingStats())
            .map(pages -> List.of(pages.hasDictionaryPages(), pages.hasNonDictionaryEncodedPages()))
            .toList();
  }

  @Test
  void refusesNullInARequiredColumn() {
    FileFormat paged = FileFormat.fileFormat(PagedParquet.select(Map.of()));
    List<InternalRow> rows = List.of(new GenericRow(TYPE.getFieldCount()));
    assertThatThrownBy(() -> write(paged, new Path(directory.toString(), "f"), "zstd", rows))
        .hasMessageContaining("Cannot store NULL in column `id`");
  }

  @ParameterizedTest
  @CsvSource({"file.format, orc, orc", "parquet.bloom.filter.enabled, true, parquet"})
  void leavesOtherSettingsToPaimon(String key, String value, String format) {
    assertThat(PagedParquet.select(Map.of(key, value)).fileFormatString()).isEqualTo(format);
  }

  /** Stretches of no NULLs, only NULLs and some; few distinct values first, then many. */
  private static List<InternalRow> rows(int count, int repetitive) {
    Random random = new Random(count);
    List<InternalRow> rows = new ArrayList<>();
    for (int id = 0; id < count; id++) {
      GenericRow values = new GenericRow(KINDS.size());
      for (int i = 0; i < KINDS.size(); i++) {
        long n = id < repetitive ? random.nextLong(-5, 5) << 30 : random.nextLong();
        boolean isNull = random.nextInt(2) < (id / 700 + i) % 3;
        values.setField(i, isNull ? null : KINDS.get(i).value.apply(n));
      }
      rows.add(new JoinedRow(GenericRow.of(id), values));
    }
    return rows;
  }

  private FormatWriter write(
      FileFormat format, Path path, String compression, List<InternalRow> rows) throws IOException {
    try (var out = files.newOutputStream(path, false);
        FormatWriter writer = format.createWriterFactory(TYPE).create(out, compression)) {
      for (InternalRow row : rows) {
        writer.addElement(row);
      }
      return writer;
    }
  }

  private List<BinaryRow> read(Path path, List<Predicate> filters) throws IOException {
    InternalRowSerializer serializer = new InternalRowSerializer(TYPE);
    List<BinaryRow> rows = new ArrayList<>();
    PAIMON
        .createReaderFactory(TYPE, TYPE, filters)
        .createReader(new FormatReaderContext(files, path, files.getFileSize(path), null, null))
        .forEachRemaining(row -> rows.add(serializer.toBinaryRow(row).copy()));
    return rows;
  }

  private SimpleColStats[] statistics(Path path) throws IOException {
    var full = new SimpleColStatsCollector.Factory[TYPE.getFieldCount()];
    Arrays.fill(full, SimpleColStatsCollector.from("full"));
    return PAIMON
        .createStatsExtractor(TYPE, full)
        .orElseThrow()
        .extract(files, path, files.getFileSize(path));
  }
}
