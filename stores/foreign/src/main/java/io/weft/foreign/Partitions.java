package io.weft.foreign;

import io.weft.core.filter.RowFilter;
import io.weft.core.filter.RowTest;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.connector.source.abilities.SupportsPartitionPushDown;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;

/** Leaves out the partitions in which no row can pass the filters. */
final class Partitions {
  private Partitions() {}

  static void prune(SupportsPartitionPushDown source, ForeignTable table, List<RowFilter> filters) {
    List<String> columns = table.partitionKey();
    List<RowFilter> deciding =
        filters.stream()
            .filter(filter -> filter.leaves().allMatch(leaf -> columns.contains(leaf.column())))
            .toList();
    if (deciding.isEmpty()) {
      return;
    }
    RowTest test = new RowTest(deciding, columns);
    source
        .listPartitions()
        .map(all -> all.stream().filter(partition -> mayPass(test, table, partition)).toList())
        .ifPresent(source::applyPartitions);
  }

  private static boolean mayPass(RowTest test, ForeignTable table, Map<String, String> partition) {
    try {
      return test.passes(at -> {
        String column = table.partitionKey().get(at);
        String text = partition.get(column);
        return text == null
            ? null
            : parse(text, table.type().getTypeAt(table.type().getFieldIndex(column)));
      });
    } catch (IOException | NumberFormatException | DateTimeException e) {
      // The rows themselves will tell.
      return true;
    }
  }

  private static Object parse(String text, LogicalType type) throws IOException {
    return switch (type.getTypeRoot()) {
      case CHAR, VARCHAR -> StringData.fromString(text);
      case TINYINT, SMALLINT, INTEGER, BIGINT -> Long.valueOf(text);
      case DATE -> (int) LocalDate.parse(text).toEpochDay();
      default -> throw new IOException("Only its connector knows how it writes " + type);
    };
  }
}
