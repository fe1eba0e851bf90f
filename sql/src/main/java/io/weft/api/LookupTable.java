package io.weft.api;

import io.weft.lookup.LookupSpec;
import io.weft.lookup.stream.KeyColumn;
import io.weft.lookup.stream.LateralLookup;
import io.weft.lookup.stream.RowDecoder;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.functions.TableFunction;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;

/**
 * A table to look up in, with the caches and options of a SQL lookup join.
 *
 * <pre>{@code
 * LookupTable customers = LookupTable.of(tables, "customers").select("name").where("active");
 *
 * tables.createTemporarySystemFunction("customer", customers.function("id"));
 *
 * customers.join(orders).on("id", Order::customerId).apply((order, row) -> ...);
 * }</pre>
 *
 * <p>Instances are immutable. A mistake throws a {@link
 * org.apache.flink.table.api.ValidationException} while the program is built, at the latest from
 * {@link #function} or {@link LookupJoin#apply}.
 */
public final class LookupTable {
  private final Selection selection;

  private LookupTable(Selection selection) {
    this.selection = selection;
  }

  /** All stored columns and rows of the table at {@code path}, which is written as in SQL. */
  public static LookupTable of(TableEnvironment tables, String path) {
    return new LookupTable(Selection.all(tables, path));
  }

  /** Returns only these columns, in this order. Keys and filters may use any of the table's. */
  public LookupTable select(String... columns) {
    return new LookupTable(selection.select(List.of(columns)));
  }

  /**
   * Keeps only the rows for which a SQL condition, and all earlier ones, are true. The store must
   * be able to apply it exactly.
   */
  public LookupTable where(String condition) {
    return new LookupTable(selection.where(condition));
  }

  /** The same for a Table API expression. */
  public LookupTable where(Expression condition) {
    return new LookupTable(selection.where(condition));
  }

  /** Sets a table option, as an {@code OPTIONS} hint does. */
  public LookupTable option(String key, String value) {
    return new LookupTable(selection.option(key, value));
  }

  /**
   * A table function that takes a value for each of these columns and returns the rows that have
   * them. A NULL matches nothing.
   */
  public TableFunction<RowData> function(String... keyColumns) {
    List<KeyColumn> keys = Stream.of(keyColumns).map(this::key).toList();
    return new LateralLookup(plan(selected().getFieldNames(), keys, false), keys, selected());
  }

  /** Starts a synchronous inner join of a stream with this table's rows. */
  public <F> LookupJoin<F, Row> join(DataStream<F> facts) {
    return new LookupJoin<>(this, facts, selected().getFieldNames(), new RowDecoder(selected()));
  }

  /** Starts an inner join of a Table API table, which may be updating, with this table's rows. */
  public TableJoin join(StreamTableEnvironment tables, Table facts) {
    return new TableJoin(this, tables, facts);
  }

  String name() {
    return selection.origin().name();
  }

  RowType selected() {
    return selection.columns();
  }

  KeyColumn key(String column) {
    return new KeyColumn(name(), column, selection.origin().typeOf(List.of(column)).getTypeAt(0));
  }

  /** A lookup whose rows hold these columns, and then the keys that are not among them. */
  LookupSpec plan(List<String> columns, List<KeyColumn> keys, boolean shuffled) {
    List<String> keyNames =
        selection.origin().typeOf(keys.stream().map(KeyColumn::name).toList()).getFieldNames();
    List<String> all = Stream.concat(columns.stream(), keyNames.stream()).distinct().toList();
    return selection
        .select(all)
        .dimension()
        .lookup(keyNames.stream().map(all::indexOf).toList(), shuffled);
  }
}
