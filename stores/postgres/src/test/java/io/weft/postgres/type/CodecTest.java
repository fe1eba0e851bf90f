package io.weft.postgres.type;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.postgres.Database;
import io.weft.postgres.Link;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Random values come back from a real server as they went, whatever the session's zone. */
class CodecTest {
  private static final List<String> PIECES =
      List.of("a", " ", "\"", "\\", "'", "{", "}", ",", "\t", "\n", "NULL", "ä", "😀", "[1:2]=");

  @RegisterExtension final Database database = new Database();

  private final Random random = new Random(4);

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "Europe/Amsterdam", "America/St_Johns"})
  void everyTypeAndItsArraysRoundTrip(String zone) throws Exception {
    try (Link link = database.server().connect()) {
      link.query(
          "SELECT set_config('timezone', ?, false), set_config('bytea_output', ?, false)",
          zone,
          zone.equals("UTC") ? "hex" : "escape");
      for (String scalar :
          List.of(
              "BOOLEAN",
              "TINYINT",
              "SMALLINT",
              "INT",
              "BIGINT",
              "FLOAT",
              "DOUBLE",
              "DECIMAL(38, 10)",
              "DECIMAL(5, 2)",
              "STRING",
              "BYTES",
              "DATE",
              "TIME(3)",
              "TIMESTAMP(6)",
              "TIMESTAMP_LTZ(6)",
              "INTERVAL YEAR TO MONTH",
              "INTERVAL DAY TO SECOND")) {
        for (String name :
            List.of(scalar, "ARRAY<" + scalar + ">", "ARRAY<ARRAY<" + scalar + ">>")) {
          LogicalType type = LogicalTypeParser.parse(name, getClass().getClassLoader());
          Codec codec = Codec.of(type).orElseThrow();
          List<Object> values =
              Stream.generate(() -> value(type, random.nextInt(3))).limit(60).toList();
          ArrayText batch = new ArrayText(codec, type);
          values.forEach(batch::add);

          List<List<String>> texts =
              link.query(
                  "SELECT format('%s', unnest(?::text[])::" + codec.ddl() + ")", batch.finish());

          assertThat(
                  texts.stream()
                      .map(row -> plain(codec.parser().parse(row.get(0).getBytes(UTF_8)))))
              .as(name)
              .isEqualTo(values.stream().map(CodecTest::plain).toList());
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"sql_standard", "iso_8601", "postgres_verbose"})
  void aServersWayOfPrintingChangesNoValue(String style) throws Exception {
    Map<String, String> session =
        Map.of("options", "-c extra_float_digits=0 -c IntervalStyle=" + style);
    try (Link link = database.server().connect(session)) {
      List<String> row =
          link.query(
                  "SELECT 0.1::float8 + 0.2::float8, interval '-1 year -2 months', interval '-3 days +4.5 seconds'")
              .get(0);

      assertThat(parse("DOUBLE", row.get(0))).isEqualTo(0.30000000000000004);
      assertThat(parse("INTERVAL YEAR TO MONTH", row.get(1))).isEqualTo(-14);
      assertThat(parse("INTERVAL DAY TO SECOND", row.get(2))).isEqualTo(-3 * 86_400_000L + 4500);
    }
  }

  /** Most of these come if a column is given another type while a job reads it. */
  @ParameterizedTest
  @CsvSource({
    "BIGINT, 1.5",
    "BIGINT, 9223372036854775808",
    "BIGINT, 100000000000000000000",
    "BOOLEAN, 1",
    "DATE, 2024-01-01 12:00:00",
    "TIME, 12:00:00+02",
    "DECIMAL, 1e999999999",
    "INTERVAL DAY TO SECOND, infinity"
  })
  void aTextOfAnotherTypeGivesNoValue(String type, String text) {
    assertThatThrownBy(() -> parse(type, text))
        .isInstanceOfAny(ArithmeticException.class, IllegalArgumentException.class);
  }

  private static Object parse(String type, String text) {
    return Codec.of(LogicalTypeParser.parse(type, CodecTest.class.getClassLoader()))
        .orElseThrow()
        .parser()
        .parse(text.getBytes(UTF_8));
  }

  private static Object plain(Object value) {
    if (value instanceof GenericArrayData array) {
      return Stream.of(array.toObjectArray()).map(CodecTest::plain).toList();
    }
    return value instanceof byte[] bytes ? Arrays.toString(bytes) : value;
  }

  /** The arrays within one value are all of one size, as the server demands. */
  private Object value(LogicalType type, int size) {
    long bits =
        random.nextInt(4) == 0
            ? List.of(0L, Long.MIN_VALUE, Long.MAX_VALUE, -1L).get(random.nextInt(4))
            : random.nextLong();
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> random.nextBoolean();
      case TINYINT -> Byte.valueOf((byte) (bits >> 56));
      case SMALLINT -> Short.valueOf((short) (bits >> 48));
      case INTEGER -> Integer.valueOf((int) (bits >> 32));
      case BIGINT -> Long.valueOf(bits);
      case FLOAT ->
          Float.valueOf(
              bits == 0 ? Float.NEGATIVE_INFINITY : Float.intBitsToFloat((int) (bits >> 32)));
      case DOUBLE -> Double.valueOf(Double.longBitsToDouble(bits));
      case DECIMAL -> {
        DecimalType decimal = (DecimalType) type;
        BigInteger digits =
            new BigInteger(130, random)
                .mod(BigInteger.TEN.pow(1 + random.nextInt(decimal.getPrecision())));
        yield DecimalData.fromBigDecimal(
            new BigDecimal(bits < 0 ? digits.negate() : digits, decimal.getScale()),
            decimal.getPrecision(),
            decimal.getScale());
      }
      case VARCHAR -> StringData.fromString(text());
      case VARBINARY -> (text() + (bits < 0 ? "\0" : "")).getBytes(UTF_8);
      case DATE -> Integer.valueOf(random.nextInt(-1_000_000, 4_000_000));
      case INTERVAL_YEAR_MONTH -> Integer.valueOf(random.nextInt(-1000, 1000));
      case INTERVAL_DAY_TIME -> Long.valueOf(random.nextLong() >> random.nextInt(12, 63));
      case TIME_WITHOUT_TIME_ZONE -> Integer.valueOf(random.nextInt(86_400_000));
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          TimestampData.fromEpochMillis(
              bits >> random.nextInt(16, 26) >> 1, random.nextInt(1000) * 1000);
      default -> {
        LogicalType element = ((ArrayType) type).getElementType();
        boolean nested = element.is(LogicalTypeRoot.ARRAY);
        yield new GenericArrayData(
            Stream.generate(() -> !nested && random.nextInt(4) == 0 ? null : value(element, size))
                .limit(size)
                .toArray());
      }
    };
  }

  private String text() {
    return String.join(
        "",
        Stream.generate(() -> PIECES.get(random.nextInt(PIECES.size())))
            .limit(random.nextInt(4))
            .toList());
  }
}
