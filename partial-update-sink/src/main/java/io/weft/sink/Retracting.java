package io.weft.sink;

import org.apache.flink.types.RowKind;

/** Which retractions of an insert's input reach the table. */
public enum Retracting {
  /** {@code -U} and {@code -D}. */
  ALL,
  /** Only {@code -D}. */
  DELETES,
  NONE;

  boolean ignores(RowKind kind) {
    return kind == RowKind.UPDATE_BEFORE ? this != ALL : kind == RowKind.DELETE && this == NONE;
  }
}
