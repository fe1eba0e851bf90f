package io.weft.postgres.read;

import io.weft.core.port.Commit;
import io.weft.core.port.KeyReader;
import io.weft.core.port.RowSink;
import io.weft.postgres.Link;
import io.weft.postgres.table.Children;
import io.weft.postgres.table.Column;
import io.weft.postgres.table.TableName;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Reads by primary key from a server whose fast path takes no other condition, and no partitioned
 * table. Filters are applied here, and each partition is asked for its own keys.
 */
final class PointReads implements KeyReader.Session {
  private final PostgresQuery query;
  private final Link link;
  private final Children children;
  private final Function<RowData, @Nullable String> partition;
  private final Function<TableName, KeyReader.Session> reads;

  private PointReads(
      PostgresQuery query,
      Link link,
      Children children,
      Function<RowData, @Nullable String> partition,
      Function<TableName, KeyReader.Session> reads) {
    this.query = query;
    this.link = link;
    this.children = children;
    this.partition = partition;
    this.reads = reads;
  }

  /** A session for lookups by these columns. Those that the key cannot serve are plain queries. */
  static KeyReader.Session open(
      PostgresQuery query, Link link, Select filtered, List<Integer> columns)
      throws SQLException, IOException {
    List<Column> by = columns.stream().map(filtered.columns()::get).toList();
    for (Column column : by) {
      checkComparable(column, query);
    }
    List<Integer> used = positionsInKey(by, filtered.table().stored().primaryKey());
    if (used.isEmpty()) {
      return new PostgresKeyReader.Reads(query, link, filtered, columns);
    }
    query.table.server().dialect().checkPointRead(link, used.size());
    Select sieved = query.sieved(filtered);
    Function<TableName, KeyReader.Session> reads =
        name -> new PostgresKeyReader.Reads(query, link, sieved.of(name), columns, used);
    Children children = Children.of(sieved.table()).orElse(null);
    for (int at : used) {
      if (children != null && children.areBy(by.get(at))) {
        return new PointReads(query, link, children, textOf(by.get(at), at), reads);
      }
    }
    return reads.apply(sieved.from());
  }

  private static void checkComparable(Column column, PostgresQuery query) throws IOException {
    if (KeyMatch.of(column).filter(match -> !match.isDirect()).isPresent()) {
      throw new IOException(
          String.format(
              "Cannot look up %s by column `%s`: the server cannot match its %s with a %s. Declare"
                  + " it with all the digits that it has, or set 'weft.cache' = 'full'.",
              query.name(),
              column.declared().getName(),
              column.serverType().shown(),
              column.type().copy(true).asSummaryString()));
    }
  }

  /**
   * Where a probe has the whole key, or just its first column. A further column only narrows the
   * matches, and the caller does that too.
   */
  private static List<Integer> positionsInKey(List<Column> by, List<String> key) {
    List<String> names = by.stream().map(column -> column.stored().name()).toList();
    int length = names.containsAll(key) ? key.size() : names.equals(key.subList(0, 1)) ? 1 : 0;
    return IntStream.range(0, length).mapToObj(i -> names.indexOf(key.get(i))).toList();
  }

  private static Function<RowData, @Nullable String> textOf(Column column, int at) {
    RowData.FieldGetter getter = RowData.createFieldGetter(column.type().copy(true), at);
    return key -> {
      Object value = getter.getFieldOrNull(key);
      return value == null ? null : column.codec().print(value);
    };
  }

  @Override
  public void read(Collection<? extends RowData> keys, @Nullable Commit at, RowSink rows)
      throws IOException {
    Map<TableName, List<RowData>> routed;
    try {
      routed = children.route(link, List.<RowData>copyOf(keys), partition).found();
    } catch (SQLException e) {
      throw query.failure(e);
    }
    for (Map.Entry<TableName, List<RowData>> child : routed.entrySet()) {
      reads.apply(child.getKey()).read(child.getValue(), at, rows);
    }
  }

  @Override
  public void close() {
    link.close();
  }
}
