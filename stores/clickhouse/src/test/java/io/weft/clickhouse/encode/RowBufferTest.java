package io.weft.clickhouse.encode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.clickhouse.server.Column;
import io.weft.clickhouse.server.Engine;
import io.weft.clickhouse.server.StoredTable;
import io.weft.clickhouse.server.TableName;
import io.weft.core.fuzz.Fuzz;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowBufferTest {
  private static RowBuffer buffer(Engine engine, String flinkType, String type) {
    return buffer(engine, rowsOf(flinkType), type);
  }

  private static RowType rowsOf(String flinkType) {
    return (RowType)
        LogicalTypeParser.parse(
            "ROW<id INT, v " + flinkType + ">", RowBufferTest.class.getClassLoader());
  }

  private static RowBuffer buffer(Engine engine, RowType rows, String type) {
    List<Column> columns =
        List.of(
            new Column("id", "Int32"),
            new Column("v", type),
            new Column("mark", "Int8"),
            new Column("ver", "UInt64"));
    List<String> key = List.of("id");
    StoredTable table =
        new StoredTable(
            new TableName("db", "t"),
            engine,
            columns,
            key,
            key,
            List.of(),
            false,
            ZoneId.of("Europe/Berlin"));

    return new RowBuffer(Layout.of(table, rows, List.of("id", "v"), key, "mark"));
  }

  private static RowData change(boolean adds, int id, int value) {
    return GenericRowData.ofKind(adds ? RowKind.UPDATE_AFTER : RowKind.UPDATE_BEFORE, id, value);
  }

  @Test
  void sendsOnlyWhatDoesNotCancelWithRetractionsFirst() {
    RowBuffer buffer =
        buffer(
            new Engine("", Engine.Family.VERSIONED_COLLAPSING, List.of("mark", "ver")),
            "INT",
            "Int32");
    Random random = new Random(1);
    Map<List<Integer>, Long> versions = new HashMap<>();
    for (int size : new int[] {3, 5000, 0, 400}) {
      Map<List<Integer>, Integer> model = new HashMap<>();
      for (int i = 0; i < size; i++) {
        List<Integer> row = List.of(random.nextInt(300), random.nextInt(4));
        boolean adds = random.nextBoolean();
        buffer.add(change(adds, row.get(0), row.get(1)));
        model.merge(row, adds ? 1 : -1, (a, b) -> a + b == 0 ? null : a + b);
      }
      assertThat(buffer.count()).isEqualTo(model.values().stream().mapToInt(Math::abs).sum());

      List<Integer> signs = new ArrayList<>();
      Map<List<Integer>, Integer> sent = new HashMap<>();
      int count = buffer.count();
      for (ByteBuffer body = drain(buffer, 0); body.hasRemaining(); ) {
        List<Integer> row = List.of(body.getInt(), body.getInt());
        long version = body.getLong();
        assertThat(versions.computeIfAbsent(row, first -> version)).isEqualTo(version);
        signs.add((int) body.get());
        sent.merge(row, signs.get(signs.size() - 1), Integer::sum);
      }
      assertThat(sent).isEqualTo(model);
      assertThat(signs).isSorted().hasSize(count);
    }
    assertThat(versions.values()).doesNotHaveDuplicates();
  }

  @Test
  void keepsTheLastChangeOfEachKey() {
    RowBuffer buffer =
        buffer(new Engine("", Engine.Family.REPLACING, List.of("ver")), "INT", "Int32");
    Random random = new Random(2);
    Map<Integer, String> model = new HashMap<>();
    for (int i = 0; i < 3000; i++) {
      int id = random.nextInt(700);
      boolean adds = random.nextBoolean();
      buffer.add(change(adds, id, i));
      model.put(id, i + (adds ? " 11 0" : " 10 1"));
    }
    Map<Integer, String> sent = new HashMap<>();
    for (ByteBuffer body = drain(buffer, 10); body.hasRemaining(); ) {
      assertThat(sent.put(body.getInt(), body.getInt() + " " + body.getLong() + " " + body.get()))
          .isNull();
    }
    assertThat(sent).isEqualTo(model);
  }

  private static ByteBuffer drain(RowBuffer buffer, long version) {
    return ByteBuffer.wrap(buffer.drain(version)).order(ByteOrder.LITTLE_ENDIAN);
  }

  @Test
  void aValueThatDoesNotFitIsNamed() {
    Object[][] cases = {
      {"INT", "Int8", 128, "128 is out of its range"},
      {"BIGINT", "UInt64", -1L, "-1 is out of its range"},
      {"INT", "Int32", null, "NULL needs a Nullable type"},
      {
        "ARRAY<INT>",
        "Array(Int32)",
        new GenericArrayData(new Integer[] {null}),
        "NULL needs a Nullable type"
      },
      {
        "DECIMAL(9, 3)",
        "Decimal(9, 2)",
        DecimalData.fromUnscaledLong(1001, 9, 3),
        "1.001 has more decimal places than it keeps"
      },
      {
        "DECIMAL(9, 3)",
        "Decimal(4, 3)",
        DecimalData.fromUnscaledLong(10000, 9, 3),
        "10.000 is out of its range"
      },
      {"INT", "Decimal(4, 2)", 100, "100 is out of its range"},
      {"DATE", "Date", -1, "1969-12-31 is out of its range"},
      {"DATE", "Date32", 120_530, "2300-01-01 is out of its range"},
      {
        "TIMESTAMP(3)", "DateTime", time("1970-01-01T00:30"), "1970-01-01T00:30 is out of its range"
      },
      {
        "TIMESTAMP(3)",
        "DateTime",
        time("2024-03-31T02:30"),
        "2024-03-31T02:30 does not exist in Europe/Berlin"
      },
      {
        "TIMESTAMP(3)",
        "DateTime64(1)",
        time("2024-01-01T00:00:00.120"),
        "2024-01-01T00:00:00.120 has a finer fraction of a second than it keeps"
      },
      {
        "TIMESTAMP(3)",
        "DateTime64(9)",
        time("2263-01-01T00:00"),
        "2263-01-01T00:00 is out of its range"
      },
      {"STRING", "FixedString(1)", StringData.fromString("é"), "a value of 2 bytes is too long"},
      {"STRING", "UUID", StringData.fromString("1-2-3-4-5"), "'1-2-3-4-5' is no UUID"},
      {"STRING", "IPv4", StringData.fromString("::1"), "'::1' is no such address"},
      {"STRING", "Enum8('a' = 1)", StringData.fromString("b"), "'b' is none of its members"},
    };
    for (Object[] misfit : cases) {
      RowBuffer buffer =
          buffer(
              new Engine("", Engine.Family.APPENDING, List.of()),
              (String) misfit[0],
              (String) misfit[1]);
      assertThatThrownBy(() -> buffer.add(GenericRowData.of(1, misfit[2])))
          .hasMessage(
              "Cannot write column `v` %s of db.t: %s. Change the value in the query, or the column's type.",
              misfit[1], misfit[3]);
    }
  }

  private static TimestampData time(String text) {
    return TimestampData.fromLocalDateTime(LocalDateTime.parse(text));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          DECIMAL(10, 2)              | Nullable(Decimal(18, 4));UInt128;SimpleAggregateFunction(sum, Int64)
          STRING                      | Enum8('a\\'=' = -1, 'b' = 2);LowCardinality(FixedString(16))
          TIMESTAMP(3)                | DateTime64(3, 'Asia/Tokyo');DateTime('UTC')
          MAP<STRING, ARRAY<DATE>>    | Map(String, Array(Date32))
          ROW<a INT, b ROW<c DOUBLE>> | Tuple(`x y` Int32, Tuple(Float64))
          """)
  void aDamagedTypeIsTakenOrRefused(String declared, String samples) {
    RowType rows = rowsOf(declared);
    Engine engine = new Engine("", Engine.Family.APPENDING, List.of());

    double refused =
        Fuzz.texts(1000, List.of(samples.split(";")), type -> buffer(engine, rows, type));

    assertThat(refused).isBetween(0.1, 0.9);
  }
}
