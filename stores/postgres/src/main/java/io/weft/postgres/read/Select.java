package io.weft.postgres.read;

import io.weft.postgres.table.Binding;
import io.weft.postgres.table.Column;
import io.weft.postgres.table.TableName;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * A query that has been checked against the real table.
 *
 * @param conditions a row must meet them all
 * @param parameters those of the conditions
 * @param sieve the conditions that are applied here instead
 */
public record Select(
    Binding table,
    TableName from,
    List<Column> columns,
    List<String> conditions,
    List<String> parameters,
    Sieve sieve) {
  /** The same query of one of the table's partitions. */
  Select of(TableName partition) {
    return new Select(table, partition, columns, conditions, parameters, sieve);
  }

  /** The statement for the rows that also meet {@code first}, whose parameters come first. */
  public String sql(String first) {
    return sql(first, List.of());
  }

  /** The same, with further expressions after the sieve's columns. */
  public String sql(String first, List<String> further) {
    List<String> outputs =
        Stream.concat(sieve.columns().stream().map(Column::quoted), further.stream()).toList();
    return "SELECT %s FROM %s WHERE %s"
        .formatted(
            outputs.isEmpty() ? "1" : String.join(", ", outputs),
            from.quoted(),
            String.join(" AND ", Stream.concat(Stream.of(first), conditions.stream()).toList()));
  }

  public List<Object> parametersAfter(List<?> first) {
    return Stream.<Object>concat(first.stream(), parameters.stream()).toList();
  }

  /** Whether the result's current row passes the sieve. */
  boolean admits(ResultSet result) throws SQLException, IOException {
    return sieve.passes(at -> value(sieve.columns().get(at), result.getBytes(at + 1)));
  }

  /** Takes the server's text as it came, except that the driver decodes a bytea. */
  private @Nullable Object value(Column column, byte @Nullable [] text) throws IOException {
    boolean decoded = text != null && column.type().is(LogicalTypeFamily.BINARY_STRING);
    return decoded ? text : column.parse(text, table.stored().name());
  }

  /** Fills {@code row} from the result's current one, and returns its size on the wire. */
  long read(ResultSet result, GenericRowData row) throws SQLException, IOException {
    long size = 0;
    for (int i = 0; i < columns.size(); i++) {
      byte[] text = result.getBytes(i + 1);
      row.setField(i, value(columns.get(i), text));
      size += text == null ? 0 : text.length;
    }
    return size;
  }
}
