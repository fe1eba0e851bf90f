package io.weft.postgres;

import io.weft.core.group.PlainTable;
import io.weft.core.group.WideTable;
import io.weft.core.port.Patch;
import io.weft.core.port.PatchWriter;
import io.weft.core.row.RowEncoder;
import io.weft.postgres.read.PostgresQuery;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.table.TableName;
import io.weft.postgres.write.PostgresWriter;
import io.weft.postgres.write.WriteMode;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** A table {@code t} without {@code weft.join}, declared and written with no job. */
public record Plain(DeclaredTable declared) {
  /** Its key is the column {@code id}, if it has one. */
  public static Plain of(Server server, String columns) {
    RowType type =
        (RowType) LogicalTypeParser.parse("ROW<" + columns + ">", Plain.class.getClassLoader());
    List<String> key = type.getFieldIndex("id") < 0 ? List.of() : List.of("id");
    return new Plain(
        new DeclaredTable(
            server, new TableName("", "t"), type, key, List.of(), null, false, 1, Duration.ZERO));
  }

  public PostgresQuery query() {
    return new PostgresQuery(
        declared,
        IntStream.range(0, declared.type().getFieldCount()).boxed().toList(),
        List.of(),
        1000);
  }

  /** Writes one batch, on a session of its own. */
  public void write(Object[]... rows) throws IOException {
    WideTable table =
        new PlainTable("t", declared.type(), declared.key(), List.of(), false, false)
            .writing(declared.type().getFieldNames());
    write(table, rows);
  }

  /** The same for the first group of a table. */
  public void write(WideTable table, Object[]... rows) throws IOException {
    List<Patch> batch = new ArrayList<>();
    for (Object[] values : rows) {
      GenericRowData row =
          GenericRowData.of(
              Stream.of(values)
                  .map(v -> v instanceof String text ? StringData.fromString(text) : v)
                  .toArray());
      batch.add(
          new Patch.Builder()
              .key(encoder(table, table.key()).encode(row))
              .set(0, encoder(table, table.groups().get(0).columns()).encode(row))
              .build());
    }
    try (PatchWriter.Session session =
        new PostgresWriter(declared, table, new WriteMode(false, WriteMode.Removal.IGNORED, true))
            .open()) {
      session.write(batch);
    }
  }

  public static Object[] row(Object... values) {
    return values;
  }

  private static RowEncoder encoder(WideTable table, List<String> columns) {
    return new RowEncoder(table.type(), IntStream.of(table.positions(columns)).boxed().toList());
  }
}
