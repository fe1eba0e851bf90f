package io.weft.core.port;

import java.util.List;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;

/**
 * A store's table for the contracts of the read ports: {@code id BIGINT} as its primary key, {@code
 * name STRING} and {@code country STRING}.
 */
public interface People {
  /** A row. As a change, one with no name is a delete. */
  record Person(long id, String name, String country) {
    public static Person deleted(long id) {
      return new Person(id, null, null);
    }

    /** Reads a row of all three columns. */
    public static Person of(RowData row) {
      return new Person(row.getLong(0), row.getString(1).toString(), row.getString(2).toString());
    }
  }

  List<Integer> ALL_COLUMNS = List.of(0, 1, 2);

  /** Applies the changes in order, as one commit. */
  void commit(List<Person> changes) throws Exception;

  /** Replaces all rows, the way the store does that in bulk. */
  void overwrite(List<Person> rows) throws Exception;

  /** Does the store's own housekeeping, which changes no row. */
  void compact() throws Exception;

  TableFeed feed(List<Integer> columns, List<ResolvedExpression> filters) throws Exception;

  KeyReader keyReader(List<Integer> columns, List<ResolvedExpression> filters) throws Exception;

  /** The filter {@code country = ?}. */
  static ResolvedExpression from(String country) {

    return CallExpression.permanent(
        BuiltInFunctionDefinitions.EQUALS,
        List.of(
            new FieldReferenceExpression("country", DataTypes.STRING(), 0, 2),
            new ValueLiteralExpression(country, DataTypes.STRING().notNull())),
        DataTypes.BOOLEAN());
  }
}
