package io.weft.sql;

import io.weft.core.group.Aggregate;
import io.weft.core.group.Group;
import io.weft.core.group.GroupOptions;
import io.weft.paimon.WideLayout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.paimon.flink.DataCatalogTable;
import org.apache.paimon.flink.LogicalTypeConversion;
import org.apache.paimon.table.Table;

/** A wide table's two faces in Flink's catalog API: the user's, and the one Paimon stores. */
final class WideSchemas {

  private WideSchemas() {}

  /** The table without its hidden columns, and with the options that the user wrote. */
  static DataCatalogTable declared(DataCatalogTable stored) {
    Schema full = stored.getUnresolvedSchema();
    List<Schema.UnresolvedColumn> columns =
        full.getColumns().stream().filter(c -> !WideLayout.isHidden(c.getName())).toList();
    Schema.Builder schema = Schema.newBuilder().fromColumns(columns);
    full.getWatermarkSpecs()
        .forEach(w -> schema.watermark(w.getColumnName(), w.getWatermarkExpression()));
    full.getPrimaryKey()
        .ifPresent(key -> schema.primaryKeyNamed(key.getConstraintName(), key.getColumnNames()));
    Map<String, String> comments = new HashMap<>();
    columns.forEach(c -> c.getComment().ifPresent(comment -> comments.put(c.getName(), comment)));
    return new DataCatalogTable(
        stored.table(),
        schema.build(),
        stored.getPartitionKeys(),
        WideLayout.declaredOptions(stored.table().fullName(), stored.getOptions()),
        stored.getComment(),
        comments);
  }

  /** What Paimon's factory must be given to open a {@link #declared} table, hints included. */
  static ResolvedCatalogTable stored(DataCatalogTable declared) {
    Table table = declared.table();
    Map<String, String> options = new HashMap<>(declared.getOptions());
    List<Group> groups =
        GroupOptions.groups(WideLayout.declaredOptions(table.fullName(), table.options()));
    for (Group group : GroupOptions.groups(options)) {
      if (!groups.contains(group)) {
        throw new ValidationException(
            String.format(
                "Cannot set '%s' for one statement on %s: only ALTER TABLE changes a wide"
                    + " table's groups. Remove the hint.",
                group.optionKey(), table.fullName()));
      }
    }
    options.forEach((key, value) -> {
      if ((Aggregate.isOption(key) || WideLayout.isHiddenOption(key))
          && !value.equals(table.options().get(key))) {
        throw new ValidationException(
            String.format(
                "Cannot set '%s' for one statement on %s: what is stored depends on it. Remove the hint.",
                key, table.fullName()));
      }
    });
    options.keySet().removeIf(GroupOptions::isGroup);
    List<Column> columns =
        LogicalTypeConversion.toLogicalType(table.rowType()).getFields().stream()
            .<Column>map(f ->
                Column.physical(f.getName(), TypeConversions.fromLogicalToDataType(f.getType())))
            .toList();
    return new ResolvedCatalogTable(
        declared.copy(options),
        new ResolvedSchema(
            columns,
            List.of(),
            UniqueConstraint.primaryKey("key", table.primaryKeys()),
            List.of()));
  }
}
