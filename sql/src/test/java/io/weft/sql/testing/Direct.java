package io.weft.sql.testing;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.apache.flink.types.Row;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.RowKind;

/** Reads and writes a lake's table with Paimon's own code, which is far quicker than a job. */
public record Direct(Lake lake, String name) {

  /** The stored values of these columns, each row as in {@code 1, a, null}, sorted. */
  public List<String> rows(String... columns) throws IOException {
    FileStoreTable table = lake.table(name);
    ReadBuilder read = table.newReadBuilder().withReadType(table.rowType().project(columns));
    List<String> rows = new ArrayList<>();
    try (RecordReader<InternalRow> reader = read.newRead().createReader(read.newScan().plan())) {
      reader.forEachRemaining(row -> {
        StringJoiner text = new StringJoiner(", ");
        for (int i = 0; i < columns.length; i++) {
          var getter = InternalRow.createFieldGetter(read.readType().getTypeAt(i), i);
          text.add(String.valueOf(getter.getFieldOrNull(row)));
        }
        rows.add(text.toString());
      });
    }
    return rows.stream().sorted().toList();
  }

  /** Commits these changes together. The table has a fixed number of buckets. */
  public void commit(Row... changes) throws Exception {
    BatchWriteBuilder builder = lake.table(name).newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (Row change : changes) {
        GenericRow row =
            new GenericRow(
                RowKind.fromByteValue(change.getKind().toByteValue()), change.getArity());
        for (int i = 0; i < change.getArity(); i++) {
          Object value = change.getField(i);
          row.setField(i, value instanceof String text ? BinaryString.fromString(text) : value);
        }
        write.write(row);
      }
      commit.commit(write.prepareCommit());
    }
  }
}
