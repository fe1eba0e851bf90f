package io.weft.core.group;

import io.weft.core.row.Ordering;
import java.io.Serializable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.RowType;

/**
 * A table that equals a join of its groups, as the user declared it.
 *
 * @param name the table's name, for messages
 * @param type the columns that the user sees
 * @param groups in the order in which their columns first appear in the table
 * @param aggregates the function of each member of an aggregating group
 */
public record WideTable(
    String name,
    RowType type,
    List<String> key,
    List<Group> groups,
    Visibility visibility,
    Map<String, Aggregate> aggregates)
    implements Serializable {

  /** A table in which no group aggregates. */
  public WideTable(
      String name, RowType type, List<String> key, List<Group> groups, Visibility visibility) {
    this(name, type, key, groups, visibility, Map.of());
  }

  /**
   * Reads and checks the declaration of a table that has {@code weft.join}.
   *
   * @throws ValidationException if the table could not equal a join
   */
  public static WideTable of(
      String name,
      RowType type,
      List<String> key,
      List<String> partitionKey,
      Map<String, String> options) {
    List<Group> groups = GroupOptions.groups(options);
    checkKey(name, key, partitionKey);
    checkColumns(name, type, key, groups);
    List<Group> ordered =
        groups.stream().sorted(Comparator.comparingInt(g -> firstColumn(type, g))).toList();
    return new WideTable(
        name,
        type,
        List.copyOf(key),
        ordered,
        visibility(name, ordered, options),
        Aggregate.of(name, type, ordered, options));
  }

  /** The error for a declaration that breaks a rule of wide tables. */
  public static ValidationException invalid(String table, String fault, String remedy) {
    return new ValidationException(
        "Cannot use " + table + " as a wide table: " + fault + ". " + remedy + ".");
  }

  /** The positions of {@code columns} in {@link #type()}. */
  public int[] positions(List<String> columns) {
    return columns.stream().mapToInt(type::getFieldIndex).toArray();
  }

  public RowType keyType() {
    return typeOf(key);
  }

  /** The type of the group's {@link Group#columns()}. */
  RowType groupType(Group group) {
    return typeOf(group.columns());
  }

  /** One merge rule per group, in the order of {@link #groups()}. */
  public MergeRule[] mergeRules() {
    return groups.stream().map(g -> new MergeRule(g, groupType(g))).toArray(MergeRule[]::new);
  }

  /** Whether every row counts in the group, rather than the latest alone. */
  public boolean aggregates(Group group) {
    return group.members().stream().anyMatch(aggregates::containsKey);
  }

  /** The group's summed columns. */
  public List<String> sums(Group group) {
    return group.members().stream().filter(c -> aggregates.get(c) == Aggregate.SUM).toList();
  }

  /** How many counts follow the group's columns in a part; see {@link Aggregation}. */
  public int counts(Group group) {
    return aggregates(group) ? 1 + sums(group).size() : 0;
  }

  private RowType typeOf(List<String> columns) {
    return new RowType(
        columns.stream().map(c -> type.getFields().get(type.getFieldIndex(c))).toList());
  }

  private static int firstColumn(RowType type, Group group) {
    return group.columns().stream().mapToInt(type::getFieldIndex).min().orElseThrow();
  }

  private static void checkKey(String name, List<String> key, List<String> partitionKey) {
    if (key.isEmpty()) {
      throw invalid(name, "it has no primary key", "Declare the join's key as PRIMARY KEY");
    }
    for (String column : partitionKey) {
      if (!key.contains(column)) {
        throw invalid(
            name,
            "partition column `" + column + "` is not part of the primary key",
            "Add it to the key, and have every stream supply the same value");
      }
    }
  }

  /** Checks that the groups are disjoint and can be ordered, and returns each column's. */
  static Map<String, Group> checkGroups(
      String name, RowType type, List<String> key, List<Group> groups) {
    Map<String, Group> owners = new HashMap<>();
    for (Group group : groups) {
      String option = "'" + group.optionKey() + "'";
      for (String column : group.columns()) {
        if (type.getFieldIndex(column) < 0) {
          throw invalid(
              name,
              option + " names the unknown column `" + column + "`",
              "The stored columns are " + type.getFieldNames());
        }
        if (key.contains(column)) {
          throw invalid(name, "key column `" + column + "` is in " + option, "Take it out");
        }
        Group other = owners.put(column, group);
        if (other != null) {
          throw invalid(
              name,
              "column `" + column + "` is in both '" + other.optionKey() + "' and " + option,
              "Give each stream columns of its own");
        }
      }
      for (String column : group.sequence()) {
        var columnType = type.getTypeAt(type.getFieldIndex(column));
        if (Ordering.of(columnType, 0).isEmpty()) {
          throw invalid(
              name,
              "sequence column `" + column + "` is of type " + columnType.asSummaryString(),
              "Use an integer, decimal, date, time, timestamp or string");
        }
      }
    }
    return owners;
  }

  private static void checkColumns(
      String name, RowType type, List<String> key, List<Group> groups) {
    Map<String, Group> owners = checkGroups(name, type, key, groups);
    for (RowType.RowField field : type.getFields()) {
      String column = field.getName();
      if (key.contains(column)) {
        continue;
      }
      if (!owners.containsKey(column)) {
        throw invalid(
            name,
            "column `" + column + "` is in no group",
            "List it in a 'fields.<v>.sequence-group' or a 'fields.<c>.arrival-group'");
      }
      if (!field.getType().isNullable()) {
        throw invalid(
            name,
            "column `" + column + "` is NOT NULL, but reads NULL while its group is absent",
            "Remove the constraint");
      }
    }
    if (groups.isEmpty()) {
      throw invalid(name, "it has only key columns", "Add a group of columns for each stream");
    }
  }

  private static Visibility visibility(
      String name, List<Group> groups, Map<String, String> options) {
    Join join = join(name, options);
    List<String> names = groups.stream().map(Group::name).toList();
    String list = options.get(GroupOptions.REQUIRED.key());
    if (list == null) {
      return new Visibility(join == Join.LEFT ? List.of(names.get(0)) : names, join != Join.FULL);
    }
    if (join != Join.LEFT) {
      throw invalid(
          name, "'weft.join.required' applies only to a left join", "Set 'weft.join' = 'left'");
    }
    List<String> required = GroupOptions.names(list);
    if (required.isEmpty() || !names.containsAll(required)) {
      throw invalid(
          name,
          "'weft.join.required' = '" + list + "' is not a list of its groups",
          "The groups are " + names);
    }
    return new Visibility(required, true);
  }

  private static Join join(String name, Map<String, String> options) {
    String remedy = "Set it to 'inner', 'left' or 'full'";
    try {
      return Configuration.fromMap(options)
          .getOptional(GroupOptions.JOIN)
          .orElseThrow(() -> invalid(name, "'weft.join' is not set", remedy));
    } catch (IllegalArgumentException e) {
      throw invalid(name, "'weft.join' is '" + options.get(GroupOptions.JOIN.key()) + "'", remedy);
    }
  }
}
