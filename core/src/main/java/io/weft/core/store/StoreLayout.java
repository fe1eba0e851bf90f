package io.weft.core.store;

import io.weft.core.row.KeyFormat;
import io.weft.core.row.RowShape;
import java.io.Serializable;
import java.util.List;

/**
 * What a row store holds, and how it is searched.
 *
 * @param keyColumns the selected columns that rows are found by
 */
public record StoreLayout(RowShape shape, List<Integer> keyColumns) implements Serializable {

  /** The layout for a join on these columns: by primary key alone, if they cover it. */
  public static StoreLayout forJoin(RowShape shape, List<Integer> joinColumns) {
    return new StoreLayout(
        shape, shape.isUniqueBy(joinColumns) ? shape.primaryKey() : List.copyOf(joinColumns));
  }

  /** Whether rows are found by primary key, so that no secondary index is needed. */
  boolean isUnique() {
    return shape.isUniqueBy(keyColumns);
  }

  public KeyFormat joinKey() {
    return KeyFormat.toJoin(shape.type(), keyColumns);
  }

  /** The number of columns in a stored row. */
  public int arity() {
    return shape.selected();
  }

  boolean hasIdentity() {
    return !shape.primaryKey().isEmpty();
  }
}
