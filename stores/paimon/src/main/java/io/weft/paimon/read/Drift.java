package io.weft.paimon.read;

import io.weft.core.group.Visibility;
import io.weft.paimon.WideLayout;
import java.util.Collection;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.RowType;

/** The schema changes that alter a query's rows with no commit to say so. */
final class Drift {

  private Drift() {}

  /** How rows of these columns differ under the table's later schema, if they do. */
  static Optional<String> between(
      FileStoreTable before, FileStoreTable after, Collection<String> columns) {
    if (after.schema().id() <= before.schema().id()) {
      return Optional.empty();
    }
    RowType was = before.rowType();
    RowType now = after.rowType();
    for (String column : columns) {
      if (was.containsField(column)
          && now.containsField(column)
          && was.getField(column).id() != now.getField(column).id()) {
        return Optional.of("column '" + column + "' has been replaced by another of that name");
      }
    }
    return join(before).equals(join(after))
        ? Optional.empty()
        : Optional.of("its join now shows other rows");
  }

  /** A visibility by field ids, which outlive a rename. */
  private record Join(Set<Integer> fields, boolean all) {}

  private static Optional<Join> join(FileStoreTable table) {
    if (!WideLayout.isWide(table.options())) {
      return Optional.empty();
    }
    Visibility visibility = WideLayout.declaration(table).visibility();
    RowType type = table.rowType();
    Set<Integer> fields = new HashSet<>();
    visibility.columns().forEach(column -> fields.add(type.getField(column).id()));
    return Optional.of(new Join(fields, visibility.all() || fields.size() == 1));
  }
}
