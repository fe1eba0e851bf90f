package io.weft.sql;

import io.weft.core.group.Aggregate;
import io.weft.core.group.Group;
import io.weft.core.group.GroupOptions;
import io.weft.core.group.WideTable;
import io.weft.paimon.WideLayout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.api.ValidationException;
import org.apache.paimon.flink.LogicalTypeConversion;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.Table;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowType;

/** A wide table's stored columns and options as its user declares them, while they are edited. */
record Draft(Table table, List<DataField> fields, Map<String, String> options) {

  /** The table's own columns, without hidden ones, under {@code options}. */
  static Draft of(Table table, Map<String, String> options) {
    return new Draft(
        table,
        table.rowType().getFields().stream().filter(f -> !WideLayout.isHidden(f.name())).toList(),
        options);
  }

  /** Checks the declaration, and returns what to store for it. */
  Schema stored() {
    return WideLayout.store(
        table.fullName(),
        new Schema(
            fields,
            table.partitionKeys(),
            table.primaryKeys(),
            options,
            table.comment().orElse(null)));
  }

  WideTable wide() {
    return WideTable.of(
        table.fullName(),
        LogicalTypeConversion.toLogicalType(new RowType(fields)),
        table.primaryKeys(),
        table.partitionKeys(),
        options);
  }

  List<Group> groups() {
    return GroupOptions.groups(options);
  }

  boolean has(String column) {
    return fields.stream().anyMatch(field -> field.name().equals(column));
  }

  /** The column's {@code fields.<c>.aggregate-function}, or an empty string. */
  String function(String column) {
    return options.getOrDefault(Aggregate.optionKey(column), "");
  }

  boolean aggregates(Group group) {
    return group.columns().stream().anyMatch(column -> !function(column).isEmpty());
  }

  Draft withOptions(Map<String, String> others) {
    return new Draft(table, fields, others);
  }

  Draft renamed(String from, String to) {
    UnaryOperator<String> rename = column -> column.equals(from) ? to : column;
    Map<String, String> renamed = new HashMap<>();
    options.forEach((key, value) -> {
      if (!GroupOptions.isGroup(key)) {
        renamed.put(
            key.startsWith(prefix(from)) ? prefix(to) + key.substring(prefix(from).length()) : key,
            value);
      }
    });
    for (Group group : groups()) {
      put(
          renamed,
          new Group(
              group.order(),
              group.leaders().stream().map(rename).toList(),
              group.members().stream().map(rename).toList()));
    }
    renamed.computeIfPresent(
        GroupOptions.REQUIRED.key(),
        (key, list) ->
            Stream.of(list.split(","))
                .map(String::strip)
                .map(rename)
                .collect(Collectors.joining(",")));
    return new Draft(
        table, fields.stream().map(f -> f.newName(rename.apply(f.name()))).toList(), renamed);
  }

  /** Without these columns and their options, and without a group that has no others. */
  Draft without(List<String> columns) {
    Map<String, String> kept = new HashMap<>(options);
    kept.keySet()
        .removeIf(key ->
            GroupOptions.isGroup(key)
                || columns.stream().anyMatch(column -> key.startsWith(prefix(column))));
    for (Group group : groups()) {
      List<String> left = group.columns().stream().filter(c -> !columns.contains(c)).toList();
      if (left.isEmpty()) {
        continue;
      }
      if (!left.containsAll(group.leaders())) {
        throw new ValidationException(
            String.format(
                "Cannot drop %s from %s: '%s' would be left with %s. Drop the whole group in one"
                    + " statement.",
                columns, table.fullName(), group.optionKey(), left));
      }
      put(
          kept,
          new Group(
              group.order(), group.leaders(), left.subList(group.leaders().size(), left.size())));
    }
    return new Draft(
        table, fields.stream().filter(f -> !columns.contains(f.name())).toList(), kept);
  }

  private static void put(Map<String, String> options, Group group) {
    if (options.put(group.optionKey(), group.optionValue()) != null) {
      throw new ValidationException(
          "Cannot set '" + group.optionKey() + "' in two spellings. Remove one of them.");
    }
  }

  private static String prefix(String column) {
    return "fields." + column + ".";
  }
}
