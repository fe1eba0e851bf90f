package io.weft.clickhouse.server;

import com.google.errorprone.annotations.FormatMethod;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.api.ValidationException;

/**
 * A table as one server describes it.
 *
 * @param columns those that take values, in the table's order
 * @param sortedBy the columns that the sorting key is computed from
 * @param plainKey those of them that are in it as they are, so that rows which the engine merges
 *     agree in them
 * @param partitionedBy the columns that the partition is computed from
 * @param expires whether it has a TTL
 * @param zone the server's, which is that of a column that names none
 */
public record StoredTable(
    TableName name,
    Engine engine,
    List<Column> columns,
    List<String> sortedBy,
    List<String> plainKey,
    List<String> partitionedBy,
    boolean expires,
    ZoneId zone)
    implements Serializable {

  /** The columns that decide which stored rows a new one meets. */
  public List<String> placedBy() {
    return Stream.concat(sortedBy.stream(), partitionedBy.stream()).distinct().toList();
  }

  public Optional<Column> column(String column) {
    return columns.stream().filter(c -> c.name().equals(column)).findFirst();
  }

  @FormatMethod
  public ValidationException refusal(String reason, Object... values) {
    return new ValidationException(
        "Cannot write to " + name + ": " + String.format(reason, values));
  }
}
