package io.weft.sink;

import io.weft.core.group.Aggregate;
import io.weft.core.group.Group;
import io.weft.core.group.PlainTable;
import io.weft.core.group.WideTable;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.RowKind;

/**
 * One insert into a wide table.
 *
 * @param groups the groups that it may write. Every row writes a sole group; of several, a row
 *     writes those whose first column is not NULL.
 */
public record Insert(WideTable table, List<Group> groups, Retracting retracting)
    implements Serializable {

  static final String GROUP_BY =
      "Aggregate with GROUP BY, and write the result into an arrival group with no functions";

  /** An insert with no column list. */
  public static Insert ofAllColumns(WideTable table) {
    return new Insert(table, table.groups(), Retracting.ALL);
  }

  /** An insert that lists {@code columns}, which must be whole groups besides the key. */
  public static Insert of(WideTable table, Collection<String> columns) {
    List<Group> groups =
        table.groups().stream()
            .filter(group -> group.columns().stream().anyMatch(columns::contains))
            .toList();
    checkWhole(table, groups, columns);
    if (groups.isEmpty()) {
      throw new ValidationException(
          String.format(
              "Cannot insert into %s: the column list names only the key %s. List the columns of"
                  + " at least one group.",
              table.name(), table.key()));
    }
    return new Insert(table, groups, Retracting.ALL);
  }

  /** An insert of {@code columns} into what {@link PlainTable#writing} makes of them. */
  public static Insert ofPlain(WideTable table, Collection<String> columns, Retracting retracting) {
    checkWhole(table, table.groups(), columns);
    return new Insert(table, table.groups(), retracting);
  }

  private static void checkWhole(WideTable table, List<Group> groups, Collection<String> columns) {
    for (Group group : groups) {
      for (String column : group.columns()) {
        if (!columns.contains(column)) {
          throw new ValidationException(
              String.format(
                  "Cannot insert into %s: the column list lacks `%s`. A group is written whole,"
                      + " so list all of %s.",
                  table.name(), column, group.columns()));
        }
      }
    }
  }

  /** Why the group can take no retraction, if it cannot. */
  static Optional<String> whyInsertOnly(WideTable table, Group group) {
    return group.members().stream()
        .filter(column -> table.aggregates().getOrDefault(column, Aggregate.SUM) != Aggregate.SUM)
        .findFirst()
        .map(column ->
            "the '%s' of column `%s` cannot take a value back"
                .formatted(table.aggregates().get(column), column));
  }

  /**
   * The changes to ask the planner for, such that it adds no SinkUpsertMaterializer, and no
   * ChangelogNormalize unless a delete would otherwise lack its sequence.
   */
  public ChangelogMode changelogMode(ChangelogMode offered) {
    for (Group group : groups) {
      Optional<String> reason = whyInsertOnly(table, group);
      if (reason.isPresent() && !offered.containsOnly(RowKind.INSERT)) {
        throw new ValidationException(
            "Cannot insert into %s: the input has updates or deletes, but %s. %s."
                .formatted(table.name(), reason.get(), GROUP_BY));
      }
    }
    if (table.key().isEmpty()) {
      return retracting == Retracting.NONE ? offered : ChangelogMode.insertOnly();
    }
    if (groups.stream().allMatch(group -> group.leaders().isEmpty())) {
      // With no sequence, order is the planner's to keep. A -U tells of a key that has changed.
      return retracting == Retracting.ALL ? offered : ChangelogMode.upsert(true);
    }
    if (groups.size() > 1
        || groups.get(0).order() == Group.Order.SEQUENCE
        || table.aggregates(groups.get(0))) {
      return ChangelogMode.all();
    }
    // An arrival group can do with upserts and key-only deletes, but a sink that says so gets a
    // materializer. The planner's question about that is the only one that offers no -U.
    if (offered.contains(RowKind.UPDATE_BEFORE)) {
      return ChangelogMode.upsert(true);
    }
    ChangelogMode.Builder all = ChangelogMode.newBuilder().keyOnlyDeletes(true);
    ChangelogMode.all().getContainedKinds().forEach(all::addContainedKind);
    return all.build();
  }
}
