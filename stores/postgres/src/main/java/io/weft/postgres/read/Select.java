package io.weft.postgres.read;

import io.weft.postgres.Sql;
import io.weft.postgres.table.Binding;
import io.weft.postgres.table.Column;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * A query that has been checked against the real table.
 *
 * @param conditions a row must meet them all
 * @param parameters those of the conditions
 */
record Select(
    Binding table, List<Column> columns, List<String> conditions, List<String> parameters) {
  /** The statement for the rows that also meet {@code first}, whose parameters come first. */
  String sql(String first) {
    return "SELECT %s FROM %s WHERE %s"
        .formatted(
            columns.isEmpty() ? "1" : Sql.list(columns, Column::quoted),
            table.stored().name().quoted(),
            String.join(" AND ", Stream.concat(Stream.of(first), conditions.stream()).toList()));
  }

  List<String> parametersAfter(List<String> first) {
    return Stream.concat(first.stream(), parameters.stream()).toList();
  }

  /** Fills {@code row} from the result's current one, and returns its size on the wire. */
  long read(ResultSet result, GenericRowData row) throws SQLException, IOException {
    long size = 0;
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      // The server's text as it came, except that the driver decodes a bytea.
      byte[] text = result.getBytes(i + 1);
      boolean decoded = text != null && column.type().is(LogicalTypeFamily.BINARY_STRING);
      row.setField(i, decoded ? text : column.parse(text, table.stored().name()));
      size += text == null ? 0 : text.length;
    }
    return size;
  }
}
