package io.weft.foreign;

import io.weft.core.filter.RowFilter;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsPartitionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.expressions.ResolvedExpression;

/** Pushes a query into a connector's source, as far as it takes one, and in the planner's order. */
public final class Pushdown {
  private Pushdown() {}

  /**
   * Returns where each of the fields is in the rows that the source then gives.
   *
   * @param sent the filters that the source is offered
   * @param filters those by which partitions are left out
   */
  public static int[] apply(
      DynamicTableSource source,
      ForeignTable table,
      List<Field> fields,
      List<ResolvedExpression> sent,
      List<RowFilter> filters) {
    if (source instanceof SupportsPartitionPushDown partitioned
        && !table.partitionKey().isEmpty()) {
      Partitions.prune(partitioned, table, filters);
    }
    if (source instanceof SupportsFilterPushDown filtered && !sent.isEmpty()) {
      filtered.applyFilters(sent);
    }
    List<Field> given = new ArrayList<>();
    if (source instanceof SupportsProjectionPushDown projected) {
      fields.stream().filter(field -> field.metadata() == null).forEach(given::add);
      projected.applyProjection(
          given.stream()
              .map(field -> new int[] {table.type().getFieldIndex(field.name())})
              .toArray(int[][]::new),
          DataTypes.of(Field.typeOf(given)));
    } else {
      table.type().getFields().forEach(field -> given.add(new Field(field, null)));
    }
    if (source instanceof SupportsReadingMetadata described) {
      List<Field> metadata = fields.stream().filter(field -> field.metadata() != null).toList();
      given.addAll(metadata);
      described.applyReadableMetadata(
          metadata.stream().map(Field::metadata).toList(), DataTypes.of(Field.typeOf(given)));
    }
    List<String> names = given.stream().map(Field::name).toList();
    return fields.stream().mapToInt(field -> names.indexOf(field.name())).toArray();
  }
}
