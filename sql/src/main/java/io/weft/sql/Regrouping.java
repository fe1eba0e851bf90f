package io.weft.sql;

import io.weft.core.group.Aggregate;
import io.weft.core.group.Group;
import io.weft.core.group.GroupOptions;
import io.weft.core.group.Visibility;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowType;

/** Refuses a new declaration under which the rows that are stored would mean something else. */
final class Regrouping {

  private Regrouping() {}

  /** Both drafts call each column by the same name. */
  static void check(Draft before, Draft after, boolean written) {
    String table = before.table().fullName();
    for (Group was : before.groups()) {
      List<String> kept = was.columns().stream().filter(after::has).toList();
      if (kept.isEmpty()) {
        continue;
      }
      String action = "change '" + was.optionKey() + "'";
      Group now =
          after.groups().stream()
              .filter(g -> g.optionKey().equals(was.optionKey()) && g.columns().containsAll(kept))
              .findAny()
              .orElseThrow(() ->
                  Alterations.refusal(
                      table,
                      action,
                      "the stored columns " + kept + " must stay in it",
                      "List them all, or drop those that are not needed"));
      for (String column : kept) {
        if (!before.function(column).equals(after.function(column))) {
          throw Alterations.refusal(
              table,
              "change '" + Aggregate.optionKey(column) + "'",
              "its stored values would not fit",
              "Add a new group");
        }
        if (!before.function(column).isEmpty()
            && !typeOf(before, column).equals(typeOf(after, column))) {
          throw Alterations.refusal(
              table,
              "change the type of aggregated column `" + column + "`",
              "its partial results were folded in the former type",
              "Add a new group");
        }
      }
      if (before.aggregates(was) && !after.aggregates(now)) {
        throw Alterations.refusal(
            table, action, "its rows were stored for aggregating", "Drop the whole group");
      }
      if (now.columns().size() > kept.size() && after.aggregates(now)) {
        throw Alterations.refusal(
            table, action, "an aggregate would miss the rows written so far", "Add a new group");
      }
    }
    checkJoin(before, after, written);
  }

  private static DataType typeOf(Draft draft, String column) {
    return new RowType(draft.fields()).getField(column).type();
  }

  /** Which rows show may change by the join's options, but not as a side effect. */
  private static void checkJoin(Draft before, Draft after, boolean written) {
    Visibility was = before.wide().visibility();
    Visibility now = after.wide().visibility();
    if (!written
        || !now.all()
        || Stream.of(GroupOptions.JOIN.key(), GroupOptions.REQUIRED.key())
            .anyMatch(
                key -> !Objects.equals(before.options().get(key), after.options().get(key)))) {
      return;
    }
    for (String group : now.columns()) {
      if (!was.columns().contains(group)) {
        throw Alterations.refusal(
            before.table().fullName(),
            "make this change",
            "its join would hide every row that lacks the group of `" + group + "`",
            "First set 'weft.join' = 'left', and list the groups that a row needs in"
                + " 'weft.join.required'");
      }
    }
  }
}
