package io.weft.postgres.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.hologres.client.model.binlog.BinlogRecord;
import io.weft.postgres.read.Filter;
import io.weft.postgres.table.Column;
import io.weft.postgres.table.StoredColumn;
import io.weft.postgres.table.StoredTable;
import io.weft.postgres.table.TableName;
import io.weft.postgres.type.Codec;
import io.weft.postgres.type.ServerType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/**
 * The order of the table's own primary key, in which a snapshot proceeds. Keys keep all their
 * digits, whatever the DDL declares.
 */
final class KeyOrder implements Comparator<List<Object>> {
  private static final String NO_SNAPSHOT = " Start from the earliest or the latest change.";

  private final TableName table;
  private final List<Column> columns = new ArrayList<>();
  private final Values values;

  /** Refuses a table whose rows cannot be told apart, or put in order. */
  KeyOrder(StoredTable stored) throws IOException {
    table = stored.name();
    if (stored.primaryKey().isEmpty()) {
      throw Extent.refusal(
          table, "without a primary key, no snapshot can be joined to it." + NO_SNAPSHOT);
    }
    for (String name : stored.primaryKey()) {
      StoredColumn column = stored.column(name).orElseThrow();
      LogicalType type = exact(column.type());
      if (type == null) {
        throw Extent.refusal(
            table,
            "a snapshot cannot proceed by the key column `%s`, of type %s.%s"
                .formatted(name, column.type().shown(), NO_SNAPSHOT));
      }
      columns.add(
          new Column(new RowType.RowField(name, type), column, Codec.of(type).orElseThrow()));
    }
    values = new Values(table, columns);
  }

  private static @Nullable LogicalType exact(ServerType type) {
    return switch (type.array() ? "" : type.name()) {
      case "bool" -> new BooleanType();
      case "int2", "int4", "int8" -> new BigIntType();
      case "text", "varchar", "bpchar" -> VarCharType.STRING_TYPE;
      case "date" -> new DateType();
      case "timestamp" -> new TimestampType(6);
      case "timestamptz" -> new LocalZonedTimestampType(6);
      case "numeric" -> {
        int scale = type.extraDigits(new DecimalType());
        yield scale < 0 || scale > DecimalType.MAX_PRECISION
            ? null
            : new DecimalType(DecimalType.MAX_PRECISION, scale);
      }
      default -> null;
    };
  }

  List<Column> columns() {
    return columns;
  }

  List<Object> of(BinlogRecord record) throws IOException {
    List<Object> key = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      key.add(Objects.requireNonNull(values.of(record, i)));
    }
    return key;
  }

  /** The key at the end of a scanned row. */
  List<Object> of(GenericRowData row) {
    return IntStream.range(row.getArity() - columns.size(), row.getArity())
        .mapToObj(row::getField)
        .toList();
  }

  List<Object> parse(List<String> texts) throws IOException {
    List<Object> key = new ArrayList<>();
    for (int i = 0; i < texts.size(); i++) {
      key.add(Objects.requireNonNull(columns.get(i).parse(texts.get(i).getBytes(UTF_8), table)));
    }
    return key;
  }

  List<String> print(List<Object> key) {
    return IntStream.range(0, key.size())
        .mapToObj(i -> columns.get(i).codec().print(key.get(i)))
        .toList();
  }

  /** The rows of a shard that come after a key. */
  Filter after(int shard, List<Object> key) {
    List<String> texts = print(key);
    List<String> parameters = new ArrayList<>();
    StringBuilder sql = new StringBuilder("hg_shard_id = " + shard);
    for (int i = 0; i < texts.size(); i++) {
      boolean last = i == texts.size() - 1;
      sql.append(
          (last ? " AND (%1$s > ?::%2$s" : " AND (%1$s > ?::%2$s OR %1$s = ?::%2$s")
              .formatted(columns.get(i).quoted(), columns.get(i).serverType().cast()));
      parameters.addAll(Collections.nCopies(last ? 1 : 2, texts.get(i)));
    }
    return new Filter.Raw(sql + ")".repeat(texts.size()), parameters);
  }

  /**
   * Fails unless the server, which gave these keys one after the other, orders them as Weft does.
   */
  void checkAscending(List<Object> first, List<Object> second) throws IOException {
    if (compare(first, second) >= 0) {
      throw Extent.refusal(
          table,
          "a snapshot needs a key that sorts by its bytes, as under the collation C."
              + NO_SNAPSHOT);
    }
  }

  /** The empty key comes before all others. */
  @Override
  @SuppressWarnings("unchecked") // The values of each type that exact() gives are comparable.
  public int compare(List<Object> left, List<Object> right) {
    for (int i = 0; i < Math.min(left.size(), right.size()); i++) {
      int sign = ((Comparable<Object>) left.get(i)).compareTo(right.get(i));
      if (sign != 0) {
        return sign;
      }
    }
    return Integer.compare(left.size(), right.size());
  }
}
