package io.weft.sql;

import io.weft.core.group.Group;
import io.weft.core.group.GroupOptions;
import io.weft.paimon.WideLayout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.types.logical.RowType;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.flink.DataCatalogTable;
import org.apache.paimon.flink.LogicalTypeConversion;
import org.apache.paimon.table.FileStoreTable;

/**
 * An {@code ALTER TABLE} of a wide table, as Paimon must make it in one change of schema.
 *
 * <p>No statement can add a column and name its group. So a new column waits as the computed column
 * {@code CAST(NULL AS type)}, which nothing can write, and is stored once a group lists it.
 *
 * @param table has the computed columns that Paimon is to keep
 */
record Alterations(ResolvedCatalogTable table, List<TableChange> changes) {

  private static final Pattern WAITING = Pattern.compile("(?is)CAST\\s*\\(\\s*NULL\\s+AS\\s.*\\)");

  /** Checks the options that a plain table is to have. */
  static void checkPlain(String name, Map<String, String> options) {
    WeftOptions.check(name, options);
    if (WideLayout.isWide(options)) {
      throw refusal(name, "set 'weft.join'", "it has no hidden columns", "Use CALL sys.weft_adopt");
    }
  }

  static Alterations of(
      DataCatalogTable current, ResolvedCatalogTable altered, List<TableChange> asked) {
    FileStoreTable stored = (FileStoreTable) current.table();
    String name = stored.fullName();
    WideLayout.checkVersion(name, stored.options());
    Draft before = Draft.of(stored, current.getOptions());
    Draft renamed = before;
    Draft after = before.withOptions(options(name, altered, asked));
    List<String> dropped = new ArrayList<>();
    List<TableChange> changes = new ArrayList<>();
    for (TableChange change : asked) {
      if (change instanceof TableChange.ModifyColumnName rename) {
        renamed = renamed.renamed(rename.getOldColumnName(), rename.getNewColumnName());
        after = after.renamed(rename.getOldColumnName(), rename.getNewColumnName());
      } else if (change instanceof TableChange.DropColumn drop) {
        dropped.add(drop.getColumnName());
      } else if (isPassedOn(change, before)) {
        changes.add(change);
      }
    }
    after = after.without(dropped);

    Set<String> grouped = new HashSet<>();
    after.groups().forEach(group -> grouped.addAll(group.columns()));
    List<Column> columns = new ArrayList<>();
    List<RowType.RowField> fields = new ArrayList<>();
    for (Column column : altered.getResolvedSchema().getColumns()) {
      Column kept = after.has(column.getName()) ? column : placed(name, column, grouped);
      columns.add(kept);
      if (kept.isPhysical()) {
        fields.add(
            new RowType.RowField(
                kept.getName(),
                kept.getDataType().getLogicalType(),
                kept.getComment().orElse(null)));
      }
    }
    after =
        new Draft(
            stored,
            LogicalTypeConversion.toDataType(new RowType(fields)).getFields(),
            after.options());
    Regrouping.check(renamed, after, stored.snapshotManager().latestSnapshotId() != null);
    changes.addAll(StoredChanges.between(before, renamed, after));
    ResolvedSchema schema = altered.getResolvedSchema();
    return new Alterations(
        new ResolvedCatalogTable(
            altered.getOrigin(),
            new ResolvedSchema(
                columns,
                schema.getWatermarkSpecs(),
                schema.getPrimaryKey().orElse(null),
                schema.getIndexes())),
        changes);
  }

  /** The altered table's options, where a group that is set replaces itself in any spelling. */
  private static Map<String, String> options(
      String name, ResolvedCatalogTable altered, List<TableChange> changes) {
    Map<String, String> options = new HashMap<>(altered.getOptions());
    if (!options.containsKey(GroupOptions.JOIN.key())) {
      throw refusal(
          name, "reset 'weft.join'", "a wide table stays one", "Insert it into a plain table");
    }
    for (TableChange change : changes) {
      if (change instanceof TableChange.SetOption set) {
        checkNotHidden(name, "set", set.getKey(), false);
        for (Group group : GroupOptions.groups(Map.of(set.getKey(), set.getValue()))) {
          options.remove(set.getKey());
          options.put(group.optionKey(), group.optionValue());
        }
      } else if (change instanceof TableChange.ResetOption reset) {
        String key = reset.getKey();
        checkNotHidden(name, "reset", key, key.equals(CoreOptions.MERGE_ENGINE.key()));
      }
    }
    WeftOptions.check(name, options);
    return options;
  }

  private static void checkNotHidden(String name, String verb, String key, boolean hidden) {
    if (hidden || WideLayout.isHiddenOption(key)) {
      throw refusal(name, verb + " '" + key + "'", "Weft maintains it", "Leave it as it is");
    }
  }

  /** Whether Paimon makes the change as it is. The others follow from the two declarations. */
  private static boolean isPassedOn(TableChange change, Draft before) {
    if (change instanceof TableChange.ModifyColumn modify) {
      return before.has(modify.getOldColumn().getName());
    }
    if (change instanceof TableChange.ResetOption reset) {
      return reset.getKey().equals("comment");
    }
    return !(change instanceof TableChange.AddColumn || change instanceof TableChange.SetOption);
  }

  /** What becomes of a column that is not stored so far. */
  private static Column placed(String table, Column column, Set<String> grouped) {
    String name = column.getName();
    if (!column.isPhysical()
        && !(column instanceof Column.ComputedColumn computed
            && WAITING.matcher(computed.getExpression().asSerializableString()).matches())) {
      return column;
    }
    if (WideLayout.isHidden(name)) {
      throw refusal(
          table, "add column `" + name + "`", "it has the prefix of hidden columns", "Rename it");
    }
    if (!column.getDataType().getLogicalType().isNullable()) {
      throw refusal(
          table,
          "add column `" + name + "`",
          "it is NOT NULL, but reads NULL while its group is absent",
          "Remove the constraint");
    }
    if (!grouped.contains(name) && !column.isPhysical()) {
      return column;
    }
    Column placed =
        grouped.contains(name)
            ? Column.physical(name, column.getDataType())
            : Column.computed(name, new ValueLiteralExpression(null, column.getDataType()));
    return placed.withComment(column.getComment().orElse(null));
  }

  static ValidationException refusal(String table, String action, String reason, String remedy) {
    return new ValidationException(
        String.format("Cannot %s on %s: %s. %s.", action, table, reason, remedy));
  }
}
