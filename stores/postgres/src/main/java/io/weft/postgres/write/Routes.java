package io.weft.postgres.write;

import io.weft.postgres.Link;
import io.weft.postgres.table.Binding;
import io.weft.postgres.table.Children;
import io.weft.postgres.table.TableName;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sends changes to their partitions, on a server that does not do so itself. */
record Routes(Binding table, Children children, boolean createsPartitions, Rejection rejection) {

  /**
   * The changes by the table that their statement names. A missing partition has none to delete.
   */
  Map<TableName, List<Change>> of(Dml dml, List<Change> changes, Link link)
      throws SQLException, IOException {
    TableName parent = table.stored().name();
    Input by =
        dml.inputs().stream().filter(in -> children.areBy(in.column())).findAny().orElse(null);
    if (by == null) {
      // An append that leaves the column to its default.
      return Map.of(parent, changes);
    }
    Children.Routed<Change> routed = children.route(link, changes, by::text);
    if (dml.inserts() && createsPartitions && !routed.homeless().isEmpty()) {
      Set<@Nullable String> created = new HashSet<>();
      for (Change change : routed.homeless()) {
        if (created.add(by.text(change))) {
          Partitions.create(table.declared(), parent, by.text(change), List.of(), link);
        }
      }
      routed = children.route(link, changes, by::text);
    }
    if (dml.inserts() && !routed.homeless().isEmpty()) {
      Change change = routed.homeless().get(0);
      throw rejection.of(
          change,
          List.of(by.column().stored().name()),
          "no partition takes "
              + by.text(change)
              + (createsPartitions
                  ? ", and another table has the name for one. Create it."
                  : ". Create it, or set 'sink.create-missing-partition' = 'true'."),
          null);
    }
    return routed.found();
  }
}
