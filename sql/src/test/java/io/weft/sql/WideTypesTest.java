package io.weft.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Session;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every column type as a value, and every orderable one as a sequence and as a key. */
class WideTypesTest {

  /** Two values of a type. Where it has an order, {@code low} comes before {@code high}. */
  private record Sample(String type, String low, String high) {
    String cast(String value) {
      return "CAST(" + value + " AS " + type + ")";
    }
  }

  private static final List<Sample> ORDERED =
      List.of(
          new Sample("TINYINT", "-1", "1"),
          new Sample("SMALLINT", "-300", "2"),
          new Sample("INT", "-70000", "3"),
          new Sample("BIGINT", "-5000000000", "4"),
          new Sample("DECIMAL(10, 2)", "-1.50", "0.25"),
          new Sample("DECIMAL(38, 10)", "9.5", "'1234567890123456789012.0000000001'"),
          new Sample("DATE", "'1969-12-31'", "'2024-02-29'"),
          new Sample("TIME(0)", "'01:02:03'", "'23:59:59'"),
          new Sample("TIMESTAMP(3)", "'1960-01-01 00:00:00.001'", "'2024-01-01 00:00:00.002'"),
          new Sample(
              "TIMESTAMP(9)", "'2024-01-01 00:00:00.000000001'", "'2024-01-01 00:00:00.000000002'"),
          new Sample(
              "TIMESTAMP_LTZ(6)", "'2024-01-01 00:00:00.000001'", "'2024-01-01 00:00:00.000002'"),
          new Sample("CHAR(3)", "'ab'", "'abc'"),
          new Sample("STRING", "'z, and longer than a word'", "'é'"));

  private static final List<Sample> OTHER_SCALARS =
      List.of(
          new Sample("BOOLEAN", "TRUE", "FALSE"),
          new Sample("FLOAT", "1.5", "-2.5"),
          new Sample("DOUBLE", "1e300", "-1e-300"),
          new Sample("BINARY(2)", "x'0102'", "x'FF00'"),
          new Sample("BYTES", "x'00'", "x'000102030405060708090A'"));

  private static final List<Sample> NESTED =
      List.of(
          new Sample(
              "ARRAY<STRING>", "ARRAY['a']", "ARRAY['long enough to spill', NULLIF('a', 'a')]"),
          new Sample("MAP<STRING, DECIMAL(20, 1)>", "MAP['a', 1.0]", "MAP['b', 2.5]"),
          new Sample("ROW<n INT, tags ARRAY<INT>>", "ROW(1, ARRAY[1])", "ROW(2, ARRAY[2, 3])"));

  @RegisterExtension final Lake lake = new Lake();

  private static String each(List<Sample> samples, IntFunction<String> text) {
    return IntStream.range(0, samples.size()).mapToObj(text).collect(joining(", "));
  }

  /** A table of scalars alone reaches Paimon by another path. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyTypeRoundTrips(boolean nested) {
    List<Sample> values =
        Stream.of(ORDERED, OTHER_SCALARS, nested ? NESTED : List.<Sample>of())
            .flatMap(List::stream)
            .toList();
    Session sql = lake.streaming(1);
    sql.execute(
        """
        CREATE TABLE t (%s, %s, v INT, %s, PRIMARY KEY (%s) NOT ENFORCED)
        WITH ('weft.join' = 'full', 'bucket' = '%d', 'fields.v.sequence-group' = '%s', %s)
        """
            .formatted(
                each(ORDERED, i -> "k" + i + " " + ORDERED.get(i).type),
                each(values, i -> "c" + i + " " + values.get(i).type),
                each(ORDERED, i -> "s" + i + " " + ORDERED.get(i).type),
                each(ORDERED, i -> "k" + i),
                nested ? -1 : 2,
                each(values, i -> "c" + i),
                each(ORDERED, i -> "'fields.s" + i + ".sequence-group' = ''")));
    String lows = each(ORDERED, i -> ORDERED.get(i).cast(ORDERED.get(i).low));
    String highs = each(ORDERED, i -> ORDERED.get(i).cast(ORDERED.get(i).high));
    String older = row(lows, each(values, i -> values.get(i).cast(values.get(i).low)), "1", lows);
    String newer = row(lows, each(values, i -> values.get(i).cast(values.get(i).high)), "2", highs);
    String nulls = row(highs, each(values, i -> values.get(i).cast("NULL")), "1", highs);

    // The older row loses once in the buffer and once in Paimon.
    sql.execute(
        "INSERT INTO t " + String.join(" UNION ALL ", newer, older, nulls),
        "INSERT INTO t " + older);

    assertThat(lake.batch().collect("SELECT * FROM t"))
        .hasSize(2)
        .containsExactlyInAnyOrderElementsOf(lake.batch().collect(newer + " UNION ALL " + nulls));
  }

  private static String row(String... parts) {
    return "SELECT " + String.join(", ", parts);
  }

  @Test
  void multisetsVariantsBlobsAndNestedFields() {
    Session sql = lake.batch();
    sql.execute(
        """
        CREATE TABLE t (
          id INT PRIMARY KEY NOT ENFORCED, bag MULTISET<INT>, doc VARIANT, pic BYTES,
          r ROW<x INT, y STRING>, v INT
        ) WITH ('weft.join' = 'full', 'blob-field' = 'pic',
                'fields.v.sequence-group' = 'bag,doc,pic,r')
        """,
        """
        INSERT INTO t SELECT 1, COLLECT(n), PARSE_JSON('{"a":[1,"x"]}'), x'0102', ROW(3, 'y'), 1
        FROM (VALUES (5), (5)) AS s(n)
        """);

    assertThat(sql.rows("SELECT bag, doc, pic, r.y FROM t"))
        .containsExactly("{5=2}, {\"a\":[1,\"x\"]}, [1, 2], y");
  }
}
