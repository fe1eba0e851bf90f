package io.weft.sql;

import io.weft.core.group.Aggregate;
import io.weft.core.group.Group;
import io.weft.core.group.GroupOptions;
import io.weft.paimon.WideLayout;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.TableChange;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.flink.DataCatalogTable;
import org.apache.paimon.flink.FlinkCatalog;

/** Refuses an {@code ALTER TABLE} that would put a table and its hidden columns out of step. */
final class Alterations {

  private Alterations() {}

  static void check(
      String name, CatalogBaseTable current, CatalogBaseTable altered, List<TableChange> changes) {
    Map<String, String> options = altered.getOptions();
    if (!(current instanceof DataCatalogTable table
        && table.table().options().containsKey(WideLayout.VERSION_KEY))) {
      WeftOptions.check(name, options);
      if (WideLayout.isWide(options)) {
        throw refusal(name, "set 'weft.join'");
      }
      return;
    }
    WideLayout.checkVersion(name, table.table().options());
    if (!WideLayout.isWide(options)) {
      throw refusal(name, "reset 'weft.join'");
    }
    WeftOptions.check(name, options);
    List<Group> groups = GroupOptions.groups(current.getOptions());
    for (TableChange change : changes) {
      Optional<String> action = unsupported(change, groups);
      if (action.isPresent()) {
        throw refusal(name, action.get());
      }
    }
    if (!GroupOptions.groups(options).equals(groups)) {
      throw refusal(name, "change the groups");
    }
    if (altered instanceof ResolvedCatalogTable) {
      WideLayout.store(name, FlinkCatalog.fromCatalogTable(altered));
    }
  }

  private static Optional<String> unsupported(TableChange change, List<Group> groups) {
    String action = null;
    if (change instanceof TableChange.AddColumn add && add.getColumn().isPhysical()) {
      action = "add column `" + add.getColumn().getName() + "`";
    } else if (change instanceof TableChange.DropColumn drop
        && inGroup(drop.getColumnName(), groups)) {
      action = "drop column `" + drop.getColumnName() + "`";
    } else if (change instanceof TableChange.ModifyColumnName rename
        && inGroup(rename.getOldColumnName(), groups)) {
      action = "rename column `" + rename.getOldColumnName() + "`";
    } else if (change instanceof TableChange.ModifyPhysicalColumnType retype
        && groups.stream().anyMatch(g -> g.sequence().contains(retype.getOldColumn().getName()))) {
      action = "change the type of sequence column `" + retype.getOldColumn().getName() + "`";
    } else if (change instanceof TableChange.SetOption set && isLayout(set.getKey())) {
      action = "set '" + set.getKey() + "'";
    } else if (change instanceof TableChange.ResetOption reset
        && (isLayout(reset.getKey()) || reset.getKey().equals(CoreOptions.MERGE_ENGINE.key()))) {
      action = "reset '" + reset.getKey() + "'";
    }
    return Optional.ofNullable(action);
  }

  private static boolean inGroup(String column, List<Group> groups) {
    return groups.stream().anyMatch(group -> group.columns().contains(column));
  }

  private static boolean isLayout(String key) {
    return GroupOptions.isGroup(key) || Aggregate.isOption(key) || WideLayout.isHiddenOption(key);
  }

  private static ValidationException refusal(String table, String action) {
    return new ValidationException(
        String.format(
            "Cannot %s on %s: a wide table's groups and hidden columns are fixed when it is"
                + " created. Create a new table and insert into it.",
            action, table));
  }
}
