package io.weft.postgres.read;

import io.weft.core.filter.Check;
import io.weft.core.filter.RowFilter;
import io.weft.core.group.Visibility;
import io.weft.core.port.KeyReader;
import io.weft.core.port.TableFeed;
import io.weft.core.row.RowShape;
import io.weft.postgres.Link;
import io.weft.postgres.Retrying;
import io.weft.postgres.table.Binding;
import io.weft.postgres.table.Column;
import io.weft.postgres.table.DeclaredTable;
import java.io.IOException;
import java.io.Serializable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.io.InputFormat;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.logical.RowType;

/** A projection and filter of a table, as planned. A wide table shows only its join's rows. */
public final class PostgresQuery implements Serializable {
  private static final long serialVersionUID = 1L;

  final DeclaredTable table;
  final RowShape shape;
  final int fetchSize;
  private final List<Pushed> filters;

  /**
   * Plans a query, with no I/O.
   *
   * @param columns positions in the declared type
   * @param filters those that the server would not apply exactly as Flink does are left out
   * @param fetchSize the most rows that a scan fetches at a time
   */
  public PostgresQuery(
      DeclaredTable table, List<Integer> columns, List<ResolvedExpression> filters, int fetchSize) {
    List<Integer> key = table.key().stream().map(table.type()::getFieldIndex).toList();
    List<Integer> all =
        Stream.concat(columns.stream(), key.stream().filter(c -> !columns.contains(c))).toList();
    this.table = table;
    this.fetchSize = fetchSize;
    this.shape =
        new RowShape(
            new RowType(all.stream().map(table.type().getFields()::get).toList()),
            columns.size(),
            key.stream().map(all::indexOf).toList());
    this.filters = filters.stream().flatMap(filter -> Pushed.of(filter).stream()).toList();
  }

  /** Whether a query applies this filter, and exactly. */
  public static boolean applies(ResolvedExpression filter) {
    return Pushed.of(filter).isPresent();
  }

  public TableFeed feed() {
    return new PostgresFeed(this);
  }

  public KeyReader keyReader() {
    return new PostgresKeyReader(this);
  }

  /** Reads the selected columns once, in parallel slices, each of at most {@code limit} rows. */
  public InputFormat<RowData, ?> scan(long limit) {
    return new Scan(this, limit);
  }

  /** Checks the query against the real table, with the first {@code count} columns of its shape. */
  public Select bind(Link link, int count) throws SQLException, IOException {
    Binding binding = table.bind(link);
    List<String> parameters = new ArrayList<>();
    List<String> conditions = new ArrayList<>();
    List<Column> columns = binding.columns(shape.type().getFieldNames().subList(0, count));
    binding.visibility().ifPresent(conditions::add);
    for (Filter filter : filters) {
      conditions.add(filter.sql(binding, parameters));
    }
    return new Select(
        binding,
        binding.stored().name(),
        columns,
        conditions,
        parameters,
        Sieve.of(binding, columns, List.of()));
  }

  /** The same rows, of which the server is told no condition. */
  public Select sieved(Select filtered) throws IOException {
    List<RowFilter> all = new ArrayList<>();
    if (table.wide() != null) {
      Visibility shown = table.wide().visibility();
      all.add(
          new RowFilter.Junction(
              !shown.all(),
              shown.columns().stream()
                  .<RowFilter>map(
                      name -> new RowFilter.Truth(Check.IS_NOT_NULL, new RowFilter.Value(name)))
                  .toList()));
    }
    filters.forEach(pushed -> all.add(pushed.filter()));
    Sieve sieve = Sieve.of(filtered.table(), filtered.columns(), all);
    return new Select(
        filtered.table(), filtered.from(), filtered.columns(), List.of(), List.of(), sieve);
  }

  public Select bind(Link link) throws SQLException, IOException {
    return bind(link, shape.type().getFieldCount());
  }

  public DeclaredTable table() {
    return table;
  }

  public RowShape shape() {
    return shape;
  }

  /** Runs a statement that gives the columns of {@code select} first, in the link's transaction. */
  public Fetch fetch(Link link, Select select, String sql, List<?> parameters) throws SQLException {
    return new Fetch(link, select, sql, parameters, fetchSize);
  }

  public String name() {
    return table.name().toString();
  }

  public IOException failure(SQLException cause) {
    return Retrying.failure("read " + name(), table.server(), cause);
  }
}
