package io.weft.sql;

import io.weft.core.group.Group;
import io.weft.core.group.GroupOptions;
import io.weft.paimon.WideLayout;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.paimon.flink.LogicalTypeConversion;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowType;

/** The difference between what two declarations store, whichever hidden columns they need. */
final class StoredChanges {

  private final List<TableChange> changes = new ArrayList<>();

  /** The new name of each stored column that is renamed. */
  private final Map<String, String> renames = new HashMap<>();

  private StoredChanges() {}

  /**
   * Renames, drops, additions and options. Types, comments and moves are not included.
   *
   * @param renamed {@code before} with the names that its columns have in {@code after}
   */
  static List<TableChange> between(Draft before, Draft renamed, Draft after) {
    Schema from = before.stored();
    Schema via = renamed.stored();
    Schema to = after.stored();
    StoredChanges difference = new StoredChanges();
    difference.rename(from.fields(), via.fields());
    difference.dropAndAdd(before.table().fullName(), via.rowType(), to.rowType());
    difference.setOptions(from.options(), to.options());
    difference.setGroups(before.table().options(), to.options(), via.rowType());
    return difference.changes;
  }

  private void rename(List<DataField> from, List<DataField> to) {
    for (int i = 0; i < from.size(); i++) {
      if (!from.get(i).name().equals(to.get(i).name())) {
        renames.put(from.get(i).name(), to.get(i).name());
        changes.add(TableChange.modifyColumnName(column(from.get(i)), to.get(i).name()));
      }
    }
  }

  private void dropAndAdd(String table, RowType from, RowType to) {
    from.getFieldNames().stream()
        .filter(name -> !to.containsField(name))
        .forEach(name -> changes.add(TableChange.dropColumn(name)));
    TableChange.ColumnPosition position = TableChange.ColumnPosition.first();
    for (DataField field : to.getFields()) {
      if (!from.containsField(field.name())) {
        // Hidden columns stay last, since Paimon places computed ones by their index.
        changes.add(
            TableChange.add(column(field), WideLayout.isHidden(field.name()) ? null : position));
      } else if (WideLayout.isHidden(field.name())
          && !from.getField(field.name()).type().equals(field.type())) {
        throw Alterations.refusal(
            table,
            "change the type of a sequence or aggregate",
            "hidden column `" + field.name() + "` depends on it",
            "Add a new group");
      }
      position = TableChange.ColumnPosition.after(field.name());
    }
  }

  private void setOptions(Map<String, String> from, Map<String, String> to) {
    from.keySet().stream()
        .filter(key -> !GroupOptions.isGroup(key) && !to.containsKey(key))
        .forEach(key -> changes.add(TableChange.reset(key)));
    to.forEach((key, value) -> {
      if (!GroupOptions.isGroup(key) && !value.equals(from.get(key))) {
        changes.add(TableChange.set(key, value));
      }
    });
  }

  /**
   * A group that gains a column repeats its last leader once more, which orders nothing anew but
   * gives the option another key. A running compaction job of Paimon's lays its old options over a
   * new schema. Under the same key it would merge the column as if it were in no group; this way it
   * finds two groups with the same members, and fails.
   */
  private void setGroups(Map<String, String> actual, Map<String, String> to, RowType existing) {
    Map<List<String>, Integer> repeats = new HashMap<>();
    actual.forEach((key, value) -> {
      for (Group group : GroupOptions.groups(Map.of(key, value))) {
        changes.add(TableChange.reset(key));
        repeats.put(
            group.leaders().stream().map(c -> renames.getOrDefault(c, c)).toList(),
            key.split(",", -1).length - group.leaders().size());
      }
    });
    for (Group group : GroupOptions.groups(to)) {
      List<String> leaders = new ArrayList<>(group.leaders());
      Integer before = repeats.get(leaders);
      if (before != null) {
        int more = existing.getFieldNames().containsAll(group.members()) ? 0 : 1;
        leaders.addAll(Collections.nCopies(before + more, leaders.get(leaders.size() - 1)));
      }
      String key = new Group(group.order(), leaders, group.members()).optionKey();
      // Paimon skips a value that the old schema has, even if it has just been reset.
      if (group.optionValue().equals(actual.get(key))) {
        changes.remove(TableChange.reset(key));
      } else {
        changes.add(TableChange.set(key, group.optionValue()));
      }
    }
  }

  private static Column column(DataField field) {
    return Column.physical(
            field.name(),
            TypeConversions.fromLogicalToDataType(
                LogicalTypeConversion.toLogicalType(field.type())))
        .withComment(field.description());
  }
}
