package io.weft.postgres.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.weft.core.fuzz.Fuzz;
import io.weft.postgres.type.Codec;
import io.weft.postgres.type.ServerType;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextFuzzTest {
  /** What is read must also be read again from its own print, and be the same. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BOOLEAN                | t;f
          SMALLINT               | -32768;7
          BIGINT                 | 9223372036854775807;-5
          DOUBLE                 | 1.5e-07;NaN;-Infinity
          DECIMAL(38, 4)         | -12.34567;0
          BYTES                  | \\x00ff;a\\000\\\\
          DATE                   | 2024-02-29;0044-03-15 BC
          TIME(3)                | 23:59:59.999999
          TIMESTAMP_LTZ(6)       | 0044-03-15 12:00:00.5+00:53:28 BC;2024-01-01 00:00:00-08
          INTERVAL YEAR TO MONTH | -1 years -2 mons
          INTERVAL DAY TO SECOND | -3 days +04:05:06.7
          ARRAY<STRING>          | {a,NULL,"b \\"c\\", {d}"};[0:0]={""}
          ARRAY<ARRAY<INT>>      | {{1,2},{NULL,4}};{}
          """)
  void aDamagedValueIsReadOrRefused(String declared, String samples) {
    LogicalType type = LogicalTypeParser.parse(declared, getClass().getClassLoader());
    Codec codec = Codec.of(type).orElseThrow();
    StoredColumn stored =
        new StoredColumn(
            "v", new ServerType("", "", false, "", -1, true), false, false, false, true);
    Column column = new Column(new RowType.RowField("v", type), stored, codec);
    TableName table = new TableName("", "t");

    double refused =
        Fuzz.bytes(
            1000,
            Stream.of(samples.split(";")).map(sample -> sample.getBytes(UTF_8)).toList(),
            text -> {
              Object value = column.parse(text, table);
              // The server prints an interval otherwise than it is sent.
              if (!type.is(LogicalTypeFamily.INTERVAL)) {
                String print = codec.print(value);
                assertThatCode(() ->
                        assertThat(codec.print(column.parse(print.getBytes(UTF_8), table)))
                            .isEqualTo(print))
                    .doesNotThrowAnyException();
              }
            });

    assertThat(refused).isBetween(0.1, 0.9);
  }

  @Test
  void aTablesNameIsRefusedOrSurvivesItsQuotes() {
    double refused =
        Fuzz.texts(
            2000,
            List.of("t", "shop.Orders", "\"a.b\".\"c\"\"d\""),
            text -> {
              TableName name = TableName.parse(text);
              assertThat(TableName.parse(name.quoted())).isEqualTo(name);
            });

    assertThat(refused).isBetween(0.1, 0.9);
  }
}
