package io.weft.foreign;

import io.weft.core.filter.RowFilter;
import io.weft.core.filter.RowTest;
import io.weft.core.port.KeyReader;
import io.weft.core.port.RowSink;
import io.weft.core.port.TableFeed;
import io.weft.core.row.RowShape;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.jspecify.annotations.Nullable;

/**
 * A projection and filter of another connector's table. The connector is told what is safe to tell
 * it, and the rest is done to the rows that it returns.
 */
public final class ForeignQuery implements Serializable {
  private static final long serialVersionUID = 1L;

  final ForeignTable table;
  final RowShape shape;

  /** The shape's columns, then those that only the filters read. */
  private final List<Field> fields;

  private final List<RowFilter> filters;
  private transient @Nullable DynamicTableSource opened;

  /** A connector's source with the query in it, and where its rows hold the query's fields. */
  record Pushed(DynamicTableSource source, List<Integer> positions) {}

  public ForeignQuery(ForeignTable table, List<Field> selected, List<RowFilter> filters) {
    Map<String, Field> known = new HashMap<>();
    table.type().getFields().forEach(field -> known.put(field.getName(), new Field(field, null)));
    selected.forEach(field -> known.put(field.name(), field));
    List<String> shown =
        Stream.concat(selected.stream().map(Field::name), table.key().stream()).distinct().toList();
    this.table = table;
    this.filters = List.copyOf(filters);
    this.fields = RowTest.columnsFor(shown, filters).stream().map(known::get).toList();
    this.shape =
        new RowShape(
            Field.typeOf(fields.subList(0, shown.size())),
            selected.size(),
            table.key().stream().map(shown::indexOf).toList());
  }

  /** The table as its bounded scan reads it. */
  public TableFeed feed() {
    return new ForeignFeed(this);
  }

  /** Refuses a table that has no scan which can be run outside a job's graph. */
  public void checkScan(ClassLoader loader) {
    var _ = Scan.of(push(loader), table);
  }

  /** The table as its lookup function reads it. */
  public KeyReader keyReader(boolean hasLookup) {
    return new ForeignReader(this, hasLookup);
  }

  /** Lets the connector refuse a lookup by these columns now. */
  public void checkLookup(List<Integer> columns, ClassLoader loader) {
    var _ = Finder.of(this, columns, loader);
  }

  /**
   * Opens the table only once: Iceberg's factory, for one, would create a table that has been
   * dropped.
   */
  synchronized Pushed push(ClassLoader loader) {
    if (opened == null) {
      opened = table.open(loader);
    }
    DynamicTableSource source = opened.copy();
    int[] positions =
        Pushdown.apply(source, table, fields, SafeFilters.of(filters, table.type()), filters);
    return new Pushed(source, Arrays.stream(positions).boxed().toList());
  }

  /** Takes the connector's rows, and gives those that pass to {@code sink}. For one thread. */
  RowSink sieve(List<Integer> positions, RowSink sink) {
    ProjectedRowData shown =
        ProjectedRowData.from(positions.stream().mapToInt(Integer::intValue).toArray());
    if (filters.isEmpty()) {
      return row -> sink.accept(shown.replaceRow(row));
    }
    RowTest test = new RowTest(filters, fields.stream().map(Field::name).toList());
    List<RowData.FieldGetter> getters = getters(IntStream.range(0, fields.size()).boxed().toList());
    RowTest.Fields<IOException> values = at -> getters.get(at).getFieldOrNull(shown);
    return row -> {
      shown.replaceRow(row);
      if (test.passes(values)) {
        sink.accept(shown);
      }
    };
  }

  /** For rows of just these columns. */
  List<RowData.FieldGetter> getters(List<Integer> columns) {
    return IntStream.range(0, columns.size())
        .mapToObj(at ->
            RowData.createFieldGetter(
                fields.get(columns.get(at)).declared().getType().copy(true), at))
        .toList();
  }
}
