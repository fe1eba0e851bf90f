package io.weft.api;

import io.weft.changelog.ChangelogTable;
import io.weft.core.port.ChangeLog;
import io.weft.lookup.Dimension;
import io.weft.lookup.DimensionSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.api.Expressions;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.logical.RowType;

/** Some columns and rows of a table, read with some options. */
record Selection(
    Origin origin, RowType columns, List<Condition> conditions, Map<String, String> options) {
  static Selection all(TableEnvironment tables, String path) {
    Origin origin = new Origin(tables, path);
    return new Selection(origin, origin.typeOf(origin.columns()), List.of(), Map.of());
  }

  Selection select(List<String> names) {
    return new Selection(origin, origin.typeOf(names), conditions, options);
  }

  Selection where(String condition) {
    return where(origin.condition(condition, Expressions.callSql(condition)));
  }

  Selection where(Expression condition) {
    return where(origin.condition(condition.asSummaryString(), condition));
  }

  private Selection where(Condition condition) {
    return new Selection(
        origin,
        columns,
        Stream.concat(conditions.stream(), Stream.of(condition)).toList(),
        options);
  }

  Selection option(String key, String value) {
    Map<String, String> all = new HashMap<>(options);
    all.put(key, value);
    return new Selection(origin, columns, conditions, Map.copyOf(all));
  }

  Dimension dimension() {
    Dimension dimension = origin.open(this, DimensionSource.class, "look up in").dimension();
    checkApplied(dimension.applies());
    return dimension;
  }

  ChangeLog<?> changeLog() {
    ChangelogTable table =
        origin.open(option(ChangelogTable.ENABLED.key(), "true"), ChangelogTable.class, "follow");
    checkApplied(table::applies);
    return table.changeLog();
  }

  private void checkApplied(Predicate<ResolvedExpression> applies) {
    for (Condition condition : conditions) {
      if (!condition.parts().stream().allMatch(applies)) {
        throw Condition.refuse(condition.text(), origin.name());
      }
    }
  }
}
