package io.weft.postgres.read;

import io.weft.core.filter.RowFilter;
import io.weft.core.filter.RowTest;
import io.weft.postgres.table.Binding;
import io.weft.postgres.table.Column;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Applies filters to the rows that the server returns, where it must not be sent them.
 *
 * @param columns the wanted columns, then those that only the filters read
 */
public record Sieve(List<Column> columns, RowTest test) {
  static Sieve of(Binding table, List<Column> wanted, List<RowFilter> filters) throws IOException {
    List<String> names =
        RowTest.columnsFor(
            wanted.stream().map(column -> column.declared().getName()).toList(), filters);
    List<Column> columns = new ArrayList<>(wanted);
    columns.addAll(table.columns(names.subList(wanted.size(), names.size())));
    return new Sieve(columns, new RowTest(filters, names));
  }

  public <E extends Exception> boolean passes(RowTest.Fields<E> row) throws E, IOException {
    return test.passes(row);
  }
}
