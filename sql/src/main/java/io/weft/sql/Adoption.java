package io.weft.sql;

import io.weft.core.group.Group;
import io.weft.core.group.GroupOptions;
import io.weft.paimon.WideLayout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.utils.EncodingUtils;
import org.apache.flink.types.Row;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;

/**
 * The wide table that a partial-update table becomes, and the SQL that fills it.
 *
 * <p>Paimon keeps a retracted group's sequence and clears its other columns, so only the user can
 * tell a present group from an absent one. An absent group's sequence goes on rejecting late
 * events.
 */
final class Adoption {

  private static final String PRESENT = "present.";

  private final String name;
  private final Schema schema;
  private final List<Group> groups;
  private final Map<String, String> conditions = new HashMap<>();

  /** Each setting is {@code present.<group> = <condition>} or a table option; empty removes one. */
  Adoption(FileStoreTable source, List<String> settings) {
    name = source.fullName();
    if (WideLayout.isWide(source.options())) {
      throw refusal("it has 'weft.join' already", "Use ALTER TABLE to change a wide table");
    }
    if (source.coreOptions().mergeEngine() != CoreOptions.MergeEngine.PARTIAL_UPDATE) {
      throw refusal("it is no partial-update table", "Insert it into a new wide table");
    }
    Map<String, String> options = new HashMap<>(source.options());
    options.remove(CoreOptions.PATH.key());
    settings.forEach(setting -> apply(setting, options));
    for (String key : options.keySet()) {
      if (key.endsWith("aggregate-function")) {
        throw refusal(
            "'" + key + "' has kept no count of its rows",
            "Replay that stream into a new group of a wide table");
      }
    }
    WeftOptions.check(name, options);
    Draft draft = new Draft(source, source.rowType().getFields(), options);
    schema = draft.stored();
    groups = draft.wide().groups();
    List<String> names = groups.stream().map(Group::name).toList();
    if (!conditions.keySet().equals(Set.copyOf(names))) {
      throw refusal(
          "its groups are "
              + names
              + ", and there are conditions for "
              + new TreeSet<>(conditions.keySet()),
          "Pass 'present.<group> = <condition>' for each group");
    }
  }

  private void apply(String setting, Map<String, String> options) {
    Map.Entry<String, String> parts = Arguments.setting(setting);
    String key = parts.getKey();
    String value = parts.getValue();
    if (key.startsWith(PRESENT)) {
      if (value.isEmpty()) {
        throw refusal("'" + key + "' has no condition", "Write one, such as `a IS NOT NULL`");
      }
      conditions.put(key.substring(PRESENT.length()), value);
    } else if (value.isEmpty() && !(GroupOptions.isGroup(key) && !options.containsKey(key))) {
      options.remove(key);
    } else {
      options.put(key, value);
    }
  }

  Schema schema() {
    return schema;
  }

  /** Counts, for each group, the rows in which it is present but lacks a leader. */
  String check(Identifier source) {
    StringJoiner counts = new StringJoiner(", ");
    for (Group group : groups) {
      counts.add(
          String.format(
              "COUNT(CASE WHEN %s AND (%s) THEN 1 END)",
              present(group), anyLeader(group, " IS NULL")));
    }
    return "SELECT " + counts + from(source);
  }

  void checkCounts(Row counts) {
    for (int i = 0; i < groups.size(); i++) {
      long count = counts.<Long>getFieldAs(i);
      if (count > 0) {
        Group group = groups.get(i);
        throw refusal(
            String.format(
                "in %d rows, group `%s` is present with a NULL in %s",
                count, group.name(), group.leaders()),
            "Fill those rows, or narrow the condition");
      }
    }
  }

  String insert(Identifier source, Identifier target) {
    Map<String, String> values = new HashMap<>();
    for (Group group : groups) {
      for (String column : group.columns()) {
        values.put(column, "CASE WHEN " + present(group) + " THEN " + quote(column) + " END");
      }
      group.sequence().forEach(column -> values.put(WideLayout.keptColumn(column), quote(column)));
      // Any later write of the same sequence has a higher stamp.
      values.put(
          WideLayout.stampColumn(group),
          "CASE WHEN " + anyLeader(group, " IS NOT NULL") + " THEN CAST(0 AS BIGINT) END");
    }
    return "INSERT INTO "
        + quote(target.getObjectName())
        + " SELECT "
        + schema.fields().stream()
            .map(field -> values.getOrDefault(field.name(), quote(field.name())))
            .collect(Collectors.joining(", "))
        + from(source);
  }

  private String present(Group group) {
    return "(" + conditions.get(group.name()) + ")";
  }

  private static String anyLeader(Group group, String test) {
    return group.leaders().stream().map(c -> quote(c) + test).collect(Collectors.joining(" OR "));
  }

  /** Reads the latest rows, with those that wait for a compaction under deletion vectors. */
  private static String from(Identifier source) {
    return " FROM "
        + quote(source.getObjectName())
        + " /*+ OPTIONS('batch-scan-mode' = 'compact') */";
  }

  private static String quote(String identifier) {
    return EncodingUtils.escapeIdentifier(identifier);
  }

  private ValidationException refusal(String reason, String remedy) {
    return new ValidationException("Cannot adopt " + name + ": " + reason + ". " + remedy + ".");
  }
}
