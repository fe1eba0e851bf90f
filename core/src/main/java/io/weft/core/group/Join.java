package io.weft.core.group;

/** The join that a wide table stands for. */
public enum Join {
  /** A row shows when every group is present. */
  INNER,
  /** A row shows when the required groups are present: by default, the table's first. */
  LEFT,
  /** A row shows when any group is present. */
  FULL
}
