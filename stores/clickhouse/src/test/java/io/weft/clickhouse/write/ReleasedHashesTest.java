package io.weft.clickhouse.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.clickhouse.encode.Layout;
import io.weft.clickhouse.encode.RowBuffer;
import io.weft.clickhouse.server.Column;
import io.weft.clickhouse.server.Engine;
import io.weft.clickhouse.server.StoredTable;
import io.weft.clickhouse.server.TableName;
import io.weft.core.row.Key;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;

/** A retraction must meet the row that an earlier release wrote: on its shard, with its version. */
class ReleasedHashesTest {
  private static final List<String> KEY = List.of("id", "name", "price", "total", "made", "note");
  private static final Layout LAYOUT =
      Layout.of(
          new StoredTable(
              new TableName("db", "t"),
              new Engine("", Engine.Family.VERSIONED_COLLAPSING, List.of("sign", "ver")),
              List.of(
                  new Column("id", "Int32"),
                  new Column("name", "String"),
                  new Column("price", "Decimal(9, 2)"),
                  new Column("total", "Decimal(30, 2)"),
                  new Column("made", "DateTime64(6)"),
                  new Column("note", "Nullable(String)"),
                  new Column("sign", "Int8"),
                  new Column("ver", "UInt64")),
              KEY,
              KEY,
              List.of(),
              false,
              ZoneOffset.UTC),
          (RowType)
              LogicalTypeParser.parse(
                  "ROW<id INT, name STRING, price DECIMAL(9, 2), total DECIMAL(30, 2), made TIMESTAMP(6), note STRING>",
                  ReleasedHashesTest.class.getClassLoader()),
          KEY,
          KEY,
          "is_deleted");
  private static final RowData ROW =
      GenericRowData.of(
          -7,
          StringData.fromString("a name of several words"),
          DecimalData.fromBigDecimal(new BigDecimal("1.25"), 9, 2),
          DecimalData.fromBigDecimal(new BigDecimal("-2.50"), 30, 2),
          TimestampData.fromEpochMillis(1_000_000, 3000),
          null);

  @Test
  void aKeyKeepsItsShard() {
    assertThat(Key.spread(new KeyHash(LAYOUT, KEY).of(ROW), 1_000_000)).isEqualTo(100_440);
  }

  @Test
  void aRowKeepsItsVersion() {
    RowBuffer buffer = new RowBuffer(LAYOUT);
    buffer.add(ROW);
    ByteBuffer body = ByteBuffer.wrap(buffer.drain(0)).order(ByteOrder.LITTLE_ENDIAN);

    // The version, and then the sign, end the row.
    assertThat(body.getLong(body.limit() - Long.BYTES - 1)).isEqualTo(-98256401501237238L);
  }
}
