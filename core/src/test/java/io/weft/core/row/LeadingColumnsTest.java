package io.weft.core.row;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;

class LeadingColumnsTest {
  private record Kind(String type, Function<Random, Object> value) {}

  private static final List<Kind> KINDS =
      List.of(
          new Kind("BOOLEAN", Random::nextBoolean),
          new Kind("INT", Random::nextInt),
          new Kind("BIGINT", Random::nextLong),
          new Kind("STRING", LeadingColumnsTest::text),
          new Kind("BYTES", random -> text(random).toBytes()),
          new Kind("DECIMAL(18, 2)", random -> decimal(random.nextInt(), 18)),
          new Kind("DECIMAL(38, 2)", random -> decimal(random.nextLong(), 38)),
          new Kind("TIMESTAMP(3)", random -> TimestampData.fromEpochMillis(random.nextLong())),
          new Kind("TIMESTAMP(9)", LeadingColumnsTest::time),
          new Kind("TIMESTAMP_LTZ(6)", LeadingColumnsTest::time),
          new Kind("ARRAY<INT>", random -> new GenericArrayData(new int[random.nextInt(4)])),
          new Kind("MAP<INT, STRING>", random -> new GenericMapData(Map.of(1, text(random)))),
          new Kind("ROW<a STRING>", random -> GenericRowData.of(text(random))));

  @Test
  void aCopyHasTheBytesOfThoseColumnsEncodedAlone() {
    Random random = new Random(1);
    for (int trial = 0; trial < 2000; trial++) {
      // Beyond 56 columns, the NULL bits take a second word.
      int arity = 1 + (trial % 4 == 0 ? 50 + random.nextInt(20) : random.nextInt(10));
      int kept = arity - random.nextInt(Math.min(arity, 8) + 1);
      List<Kind> kinds =
          Stream.generate(() -> KINDS.get(random.nextInt(KINDS.size()))).limit(arity).toList();
      GenericRowData row =
          GenericRowData.of(
              kinds.stream()
                  .map(kind -> random.nextInt(4) == 0 ? null : kind.value().apply(random))
                  .toArray());
      RowType type = typeOf(kinds.subList(0, kept));

      BinaryRowData copy = new LeadingColumns(type).copyOf(inPage(encode(typeOf(kinds), row)));

      assertThat(copy).as("%d of %s", kept, typeOf(kinds)).isEqualTo(encode(type, row));
      assertThat(copy.getArity()).isEqualTo(kept);
    }
  }

  private static BinaryRowData encode(RowType type, GenericRowData row) {
    return new RowEncoder(type, IntStream.range(0, type.getFieldCount()).boxed().toList())
        .encode(row);
  }

  private static BinaryRowData inPage(BinaryRowData row) {
    byte[] page = new byte[20 + row.getSizeInBytes()];
    System.arraycopy(RowEncoder.bytesOf(row), 0, page, 20, row.getSizeInBytes());
    BinaryRowData stored = new BinaryRowData(row.getArity());
    stored.pointTo(MemorySegmentFactory.wrap(page), 20, row.getSizeInBytes());
    return stored;
  }

  private static RowType typeOf(List<Kind> kinds) {
    return RowType.of(
        kinds.stream()
            .map(kind -> LogicalTypeParser.parse(kind.type(), Kind.class.getClassLoader()))
            .toArray(LogicalType[]::new));
  }

  private static StringData text(Random random) {
    return StringData.fromString("abcdefghijklmnopqrstuvwxyz".substring(random.nextInt(27)));
  }

  private static DecimalData decimal(long cents, int precision) {
    return DecimalData.fromBigDecimal(BigDecimal.valueOf(cents, 2), precision, 2);
  }

  private static TimestampData time(Random random) {
    return TimestampData.fromEpochMillis(random.nextLong(), 1000 * random.nextInt(1000));
  }
}
