package io.weft.paimon.write;

import io.weft.paimon.WideLayout;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.paimon.casting.CastedRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.schema.IndexCastMapping;
import org.apache.paimon.schema.SchemaEvolutionUtil;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataField;
import org.apache.paimon.utils.ProjectedRow;

/**
 * Keeps a writer from losing what was added to its table after the job was planned.
 *
 * <p>Paimon compacts under the writer's schema, and leaves out every column that this lacks. So a
 * writer starts under the {@link #latest} schema, and reads files through this class, which fails
 * on one that holds more. The restart that follows takes up that schema.
 */
final class NewerSchemas extends FileSystemSchemaManager {

  private static final long serialVersionUID = 1L;

  private final String name;
  private final TableSchema own;

  NewerSchemas(FileStoreTable table, TableSchema own) {
    super(table.fileIO(), table.location(), table.coreOptions().branch());
    name = table.fullName();
    this.own = own;
  }

  @Override
  public TableSchema schema(long id) {
    TableSchema schema = super.schema(id);
    if (id > own.id()) {
      for (DataField field : schema.fields()) {
        if (own.fields().stream()
            .noneMatch(f -> f.id() == field.id() && f.type().equals(field.type()))) {
          throw new IllegalStateException(
              String.format(
                  "Cannot compact %s: column `%s` was added or changed after this writer started,"
                      + " and would be lost. The job takes it up when it restarts.",
                  name, field.name()));
        }
      }
    }
    return schema;
  }

  /** The table with its latest columns and their options. Other options stay as planned. */
  static FileStoreTable latest(FileStoreTable planned) {
    TableSchema latest = planned.schemaManager().latest().orElse(planned.schema());
    if (latest.id() <= planned.schema().id() || latest.fields().equals(planned.schema().fields())) {
      return planned;
    }
    Map<String, String> options = new HashMap<>(planned.options());
    options.keySet().removeIf(NewerSchemas::namesColumns);
    latest.options().entrySet().stream()
        .filter(option -> namesColumns(option.getKey()))
        .forEach(option -> options.put(option.getKey(), option.getValue()));
    return planned.copy(latest.copy(options));
  }

  private static boolean namesColumns(String key) {
    return key.startsWith("fields.")
        || key.startsWith("file-index.")
        || WideLayout.isHiddenOption(key);
  }

  /** Shows a planned row as Paimon would read it under {@code latest}. The view is reused. */
  static UnaryOperator<InternalRow> view(TableSchema planned, TableSchema latest) {
    IndexCastMapping mapping =
        SchemaEvolutionUtil.createIndexCastMapping(latest.fields(), planned.fields());
    int[] positions = mapping.getIndexMapping();
    UnaryOperator<InternalRow> moved =
        positions == null ? UnaryOperator.identity() : ProjectedRow.from(positions)::replaceRow;
    if (mapping.getCastMapping() == null) {
      return moved;
    }
    CastedRow cast = CastedRow.from(mapping.getCastMapping());
    return row -> cast.replaceRow(moved.apply(row));
  }
}
