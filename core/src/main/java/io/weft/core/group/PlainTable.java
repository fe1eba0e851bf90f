package io.weft.core.group;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.RowType;

/**
 * A row store's table without {@code weft.join}. To one insert it is a wide table of just the
 * columns that the insert writes: its sequence groups, and a group with no leader for the rest.
 *
 * @param groups the declared sequence groups
 * @param keepsFirst whether a key's first row stays, rather than its last
 * @param removesRows whether a delete takes the other columns too
 */
public record PlainTable(
    String name,
    RowType type,
    List<String> key,
    List<Group> groups,
    boolean keepsFirst,
    boolean removesRows) {

  /** Marks that the row was deleted, which a later write of some columns must not hide. */
  public static final Group REMOVAL = new Group(Group.Order.REMOVAL, List.of(), List.of());

  public PlainTable {
    WideTable.checkGroups(name, type, key, groups);
    if (!groups.isEmpty() && (key.isEmpty() || keepsFirst)) {
      throw new ValidationException(
          String.format(
              "Cannot use option '%s' on %s: %s. Remove the option.",
              groups.get(0).optionKey(),
              name,
              keepsFirst ? "it keeps each key's first row" : "it has no primary key"));
    }
  }

  /** The table as an insert of these columns sees it. */
  public WideTable writing(Collection<String> columns) {
    List<Group> written = new ArrayList<>(groups);
    written.removeIf(group -> Collections.disjoint(group.columns(), columns));
    List<String> rest = new ArrayList<>(type.getFieldNames());
    rest.retainAll(columns);
    rest.removeAll(key);
    written.forEach(group -> rest.removeAll(group.columns()));
    boolean unguarded = written.isEmpty();
    if (unguarded || !rest.isEmpty()) {
      written.add(new Group(keepsFirst ? Group.Order.FIRST : Group.Order.ARRIVAL, List.of(), rest));
    }
    if (unguarded && removesRows) {
      written.add(REMOVAL);
    }
    return new WideTable(name, type, key, List.copyOf(written), new Visibility(List.of(), true));
  }
}
