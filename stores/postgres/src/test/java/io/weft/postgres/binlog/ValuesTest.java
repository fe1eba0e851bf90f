package io.weft.postgres.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.alibaba.blink.dataformat.BinaryArray;
import com.alibaba.blink.dataformat.BinaryArrayWriter;
import com.alibaba.blink.dataformat.BinaryRow;
import com.alibaba.blink.dataformat.BinaryRowWriter;
import com.alibaba.hologres.client.impl.binlog.HoloBinlogDecoder;
import com.alibaba.hologres.client.model.Column;
import com.alibaba.hologres.client.model.TableSchema;
import com.alibaba.hologres.client.model.binlog.BinlogRecord;
import io.weft.core.row.RowEncoder;
import io.weft.postgres.Database;
import io.weft.postgres.Link;
import io.weft.postgres.Sql;
import io.weft.postgres.read.Filter;
import io.weft.postgres.read.LoggedQuery;
import io.weft.postgres.read.PostgresQuery;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.table.TableName;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What holo-client decodes from a record is what a scan gives for the same row. */
class ValuesTest {
  private record Case(
      String stored, String literal, String declared, ObjIntConsumer<BinaryRowWriter> logged) {}

  private static final List<Case> CASES =
      List.of(
          new Case("bool", "true", "BOOLEAN", (out, i) -> out.writeBoolean(i, true)),
          new Case("int2", "-7", "TINYINT", (out, i) -> out.writeShort(i, (short) -7)),
          new Case("int4", "8", "BIGINT", (out, i) -> out.writeInt(i, 8)),
          new Case("int4", "NULL", "INT", BinaryRowWriter::setNullAt),
          new Case(
              "int8",
              "-9223372036854775808",
              "BIGINT",
              (out, i) -> out.writeLong(i, Long.MIN_VALUE)),
          new Case("float4", "0.1", "FLOAT", (out, i) -> out.writeFloat(i, 0.1f)),
          new Case(
              "float8",
              "'-Infinity'",
              "DOUBLE",
              (out, i) -> out.writeDouble(i, Double.NEGATIVE_INFINITY)),
          new Case(
              "numeric(9,2)",
              "-1.25",
              "DECIMAL(4, 1)",
              (out, i) -> out.writeByteArray(i, new byte[] {-125, -1})),
          new Case("text", "'é😀'", "STRING", (out, i) -> out.writeString(i, "é😀")),
          new Case("char(3)", "'😀'", "STRING", (out, i) -> out.writeString(i, "😀")),
          new Case("jsonb", "'{\"a\": 1}'", "STRING", (out, i) -> out.writeString(i, "{\"a\": 1}")),
          new Case(
              "bytea", "'\\x00ff'", "BYTES", (out, i) -> out.writeByteArray(i, new byte[] {0, -1})),
          new Case("date", "'1500-01-01'", "DATE", (out, i) -> out.writeInt(i, -171_664)),
          new Case("time", "'00:00:01.002003'", "TIME(3)", (out, i) -> out.writeLong(i, 1_002_003)),
          new Case(
              "timestamp",
              "'1970-01-01 00:00:01.002003'",
              "TIMESTAMP(6)",
              (out, i) -> out.writeLong(i, 1_002_003)),
          new Case(
              "timestamp",
              "'1970-01-01 00:00:01.999999'",
              "TIMESTAMP(1)",
              (out, i) -> out.writeLong(i, 1_999_999)),
          new Case(
              "timestamp",
              "'1969-12-31 23:59:59'",
              "TIMESTAMP(6)",
              (out, i) -> out.writeLong(i, -1_000_000)),
          new Case(
              "timestamptz",
              "'1969-12-31 23:59:59.999+00'",
              "TIMESTAMP_LTZ(6)",
              (out, i) -> out.writeLong(i, -1)),
          new Case("int4[]", "'{3}'", "ARRAY<BIGINT>", array(4, (out, i) -> out.writeInt(i, 3))),
          new Case(
              "float8[]",
              "'{1e-9}'",
              "ARRAY<DOUBLE>",
              array(8, (out, i) -> out.writeDouble(i, 1e-9))),
          new Case(
              "bool[]", "'{t}'", "ARRAY<BOOLEAN>", array(1, (out, i) -> out.writeBoolean(i, true))),
          new Case(
              "text[]",
              "ARRAY['a,\"\\']",
              "ARRAY<STRING>",
              array(8, (out, i) -> out.writeString(i, "a,\"\\"))));

  @RegisterExtension final Database db = new Database();

  @Test
  void everyTypeHasTheValueOfAScan() throws Exception {
    LoggedQuery query = create(CASES);
    Values values = new Values(query.table().name(), query.columns());
    BinlogRecord record = new HoloBinlogDecoder(schema()).decode(0, message()).get(0);
    RowType type = new RowType(query.columns().stream().map(column -> column.declared()).toList());
    RowEncoder encoder = new RowEncoder(type, IntStream.range(0, CASES.size()).boxed().toList());
    RowData logged = query.show(column -> values.of(record, column));

    try (LoggedQuery.Sorted scan =
        query.scan(Filter.Raw.EVERYTHING, query.columns().subList(0, 1))) {
      RowData scanned = scan.next();
      assertThat(encoder.encode(logged).copy())
          .as("%s against %s", logged, scanned)
          .isEqualTo(encoder.encode(scanned));
    }
  }

  @Test
  void aTypeThatTheClientCutsShortIsRefused() throws Exception {
    LoggedQuery query =
        create(List.of(new Case("timetz", "NULL", "STRING", BinaryRowWriter::setNullAt)));

    assertThatThrownBy(() -> new Values(query.table().name(), query.columns()))
        .hasMessageContaining("holo-client does not give column `c0`, of type time with time zone");
  }

  private LoggedQuery create(List<Case> cases) throws SQLException, IOException {
    List<Integer> all = IntStream.range(0, cases.size()).boxed().toList();
    db.execute(
        "CREATE TABLE t (" + Sql.list(all, i -> "c" + i + " " + cases.get(i).stored) + ")",
        "INSERT INTO t VALUES (" + Sql.list(cases, Case::literal) + ")");
    RowType type =
        (RowType)
            LogicalTypeParser.parse(
                "ROW<" + Sql.list(all, i -> "c" + i + " " + cases.get(i).declared) + ">",
                getClass().getClassLoader());
    DeclaredTable table =
        new DeclaredTable(
            db.server(),
            new TableName("", "t"),
            type,
            List.of(),
            List.of(),
            null,
            false,
            1,
            Duration.ZERO);
    try (Link link = db.server().connect()) {
      return new LoggedQuery(new PostgresQuery(table, all, List.of(), 1), link);
    }
  }

  /** From the driver's metadata, which is where holo-client takes it from. */
  private TableSchema schema() throws SQLException {
    TableSchema.Builder schema = new TableSchema.Builder("1", "1");
    try (Connection connection = db.connect();
        ResultSet columns = connection.getMetaData().getColumns(null, db.schema(), "t", "%")) {
      while (columns.next()) {
        Column column = new Column();
        column.setName(columns.getString("COLUMN_NAME"));
        column.setType(columns.getInt("DATA_TYPE"));
        column.setTypeName(columns.getString("TYPE_NAME"));
        column.setPrecision(columns.getInt("COLUMN_SIZE"));
        column.setScale(columns.getInt("DECIMAL_DIGITS"));
        column.setPrimaryKey(false);
        schema.addColumn(column);
      }
    }
    TableSchema built = schema.build();
    built.calculateProperties();
    return built;
  }

  /** One insert, as the server sends it. */
  private static ByteBuffer message() {
    BinaryRow row = new BinaryRow(3 + CASES.size());
    BinaryRowWriter out = new BinaryRowWriter(row);
    out.writeLong(0, 1);
    out.writeLong(1, 5);
    out.writeLong(2, 0);
    for (int i = 0; i < CASES.size(); i++) {
      CASES.get(i).logged.accept(out, 3 + i);
    }
    out.complete();
    byte[] bytes = new byte[row.getSizeInBytes()];
    row.getMemorySegment().get(0, bytes);
    ByteBuffer message = ByteBuffer.allocate(28 + bytes.length).putLong(0).putLong(1);
    return message.order(ByteOrder.LITTLE_ENDIAN).putInt(0).putInt(1).putInt(12).put(bytes).flip();
  }

  private static ObjIntConsumer<BinaryRowWriter> array(
      int width, ObjIntConsumer<BinaryArrayWriter> element) {
    return (out, i) -> {
      BinaryArray array = new BinaryArray();
      BinaryArrayWriter elements = new BinaryArrayWriter(array, 1, width);
      element.accept(elements, 0);
      elements.complete();
      out.writeBinaryArray(i, array);
    };
  }
}
